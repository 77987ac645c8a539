"""The parts of scripts/train_caption_parser.py."""

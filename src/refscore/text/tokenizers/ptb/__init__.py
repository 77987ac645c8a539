"""COCO's PTB tokenisation, worked out from the output of the Java tokenizer in pycocoevalcap."""

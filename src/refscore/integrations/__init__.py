"""Adapters to evaluate, training loops, pycocoevalcap and distributed workers."""

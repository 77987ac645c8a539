"""Measuring how well metrics agree with human ratings."""

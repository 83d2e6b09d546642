"""Measures of how well segmentations agree with a reference and with each other."""

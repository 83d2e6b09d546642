"""Segmenters: the hierarchical watershed, its editor, a balloon, a level set and a threshold."""

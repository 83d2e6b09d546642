"""Silver standards: synthetic images whose true segmentation is known."""

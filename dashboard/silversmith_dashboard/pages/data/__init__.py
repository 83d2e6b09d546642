"""The Data page: add scans and masks, look at them, and take them out again."""

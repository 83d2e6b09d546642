"""Segment a scan in the editor, or run the watershed on a batch."""

"""Whether silver standards look like real scans, and whether they predict results on them."""

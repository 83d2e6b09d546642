"""Plan experiments, and watch their results arrive."""

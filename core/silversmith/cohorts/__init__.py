"""Whole cohorts, from files to tables: raters' consensus, and predictions against references."""

"""A project's cohorts of raters: where their masks are, their runs and their results."""

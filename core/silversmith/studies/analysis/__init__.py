"""The analysis of a reader study: accuracy, precision and efficiency, with their intervals."""

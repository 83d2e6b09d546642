"""Charts described as data, pictures of slices, and the self-contained HTML report."""

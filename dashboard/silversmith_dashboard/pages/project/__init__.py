"""The name and members of the open project."""

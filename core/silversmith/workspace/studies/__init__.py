"""Reader studies as a workspace keeps them: for their staff, and for their readers."""

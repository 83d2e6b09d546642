"""The steps that fill the demo project, each a module with ``fill(project)``."""

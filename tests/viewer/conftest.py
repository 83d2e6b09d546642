from support.workspaces import project, workspace  # noqa: F401

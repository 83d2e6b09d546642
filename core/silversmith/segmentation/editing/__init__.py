"""The interactive editor of Cates et al.: its tools, structures, history and log."""

"""The former place of `silversmith.compiling`."""

from silversmith.compiling import NOTICE, announcing_compilation

__all__ = ["NOTICE", "announcing_compilation"]

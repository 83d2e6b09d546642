"""The sets of tools that an editor can be limited to. Undo and redo are always there."""

from silversmith.segmentation.editing.editor import TOOLS

MANUAL = frozenset({"brush", "polygon", "fill_holes", "keep_largest", "interpolate", "clear"})
EVERYTHING = frozenset({*TOOLS, "crop", "compare"})
HISTORY = frozenset({"undo", "redo"})

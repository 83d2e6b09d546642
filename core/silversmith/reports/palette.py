"""Colours that colour-blind readers can tell apart, on light and dark backgrounds."""

# Okabe and Ito's set, with grey for its black and the faint yellow last.
_FIRST = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#F0E442")
# For panels of more than eight raters.
_FURTHER = ("#AA4499", "#999933", "#EE3377", "#99DDCC", "#8C6BD9", "#A6611A", "#BBCC33", "#FFAABB")
COLORS = _FIRST + _FURTHER
NEUTRAL = "#888888"

TRUTH = "#56B4E9"
RESULT = "#E69F00"

SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"


def color(index: int) -> str:
    """The colour of a series, rater or structure by its place in the list."""
    return COLORS[index % len(COLORS)]

"""Short facts beside their headings, which stay text."""

import html
from typing import Any, ClassVar

import panel as pn

_STYLE = """
dl { display: grid; grid-template-columns: auto 1fr; gap: 3px 12px; margin: 0; }
dl { font: 13px/1.35 var(--font); }
dt { color: var(--mui-palette-text-secondary); }
dd { margin: 0; overflow-wrap: anywhere; }
:host > div { width: 100%; }
"""


class Facts(pn.pane.HTML):
    """Shows the facts that `show` is given."""

    priority: ClassVar[bool] = False  # Keeps Panel from choosing this pane for other objects.

    def __init__(self, **params: Any) -> None:
        defaults = {"sizing_mode": "stretch_width", "margin": (4, 10), "stylesheets": [_STYLE]}
        super().__init__(disable_math=True, **defaults | params)  # type: ignore[no-untyped-call]

    def show(self, facts: dict[str, str]) -> None:  # type: ignore[override]
        rows = (f"<dt>{html.escape(k)}</dt><dd>{html.escape(v)}</dd>" for k, v in facts.items())
        self.object = f"<dl>{''.join(rows)}</dl>"

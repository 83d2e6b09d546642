"""The arrangement that all pages share."""

from typing import Any, Protocol

import panel as pn
from panel.viewable import Viewable

from silversmith_dashboard.components.text import Text, heading, text


class Composite(Protocol):
    """An object that Panel shows by asking it for its layout."""

    def __panel__(self) -> Viewable: ...


Part = Viewable | Composite

_LINE = "1px solid var(--mui-palette-divider)"
_PAPER = "var(--mui-palette-background-paper)"
_SCROLLING = {"overflow": "hidden auto", "min-height": "0", "scrollbar-width": "thin"}
# In a column that scrolls, Bokeh would otherwise squeeze the parts until they overlap.
_NO_SQUEEZING = ":host > * { flex-shrink: 0 !important; }"


def page_layout(controls: list[Part], main: Part, *, details: list[Part] | None = None) -> pn.Row:
    """A narrow column of controls, the main area, and optionally a column of details.

    The columns scroll on their own. A `main` with ``sizing_mode="stretch_both"`` fills the rest.
    """
    area = pn.Column(
        *_checked([main]),
        sizing_mode="stretch_both",
        styles={**_SCROLLING, "min-width": "0", "padding": "8px"},
    )
    row = pn.Row(_side_column(controls, "right"), area, sizing_mode="stretch_both")
    if details is not None:
        row.append(_side_column(details, "left"))
    return row


def _side_column(parts: list[Part], border: str) -> pn.Column:
    return pn.Column(
        *_checked(parts),
        width=296,
        sizing_mode="stretch_height",
        styles={
            **_SCROLLING,
            "background": _PAPER,
            f"border-{border}": _LINE,
            "padding": "0 6px 8px",
        },
        stylesheets=[_NO_SQUEEZING],
    )


def section(title: str, *parts: Part) -> pn.Column:
    """A titled group of controls."""
    label = Text(title, tag="h3", margin=(14, 10, 4, 10))
    return pn.Column(label, *_checked(parts), sizing_mode="stretch_width")


def card(title: str, *parts: Part, **params: Any) -> pn.Column:
    """A titled panel in the main area."""
    styles = {"background": _PAPER, "border": _LINE, "border-radius": "8px", "padding": "8px 4px"}
    params = {"sizing_mode": "stretch_width", "margin": 4} | params
    parts = (heading(title), *parts) if title else parts
    return pn.Column(*_checked(parts), styles={**styles, "min-width": "0"}, **params)


def fields(*parts: Part) -> pn.Row:
    """Controls side by side, centred on one line."""
    for part in _checked(parts):
        pn.panel(part).param.update(align="center")  # type: ignore[attr-defined]
    return pn.Row(*parts, sizing_mode="stretch_width")


def empty_state(title: str, advice: str, *actions: Part, icon: str = "inbox") -> pn.Column:
    """Fills an area that has nothing to show yet, and says what to do next."""
    centred: dict[str, Any] = {"styles": {"text-align": "center"}, "width": 420, "align": "center"}
    return pn.Column(
        Text(icon, kind="icon", **centred),
        heading(title, **centred),
        text(advice, muted=True, **centred),
        pn.Row(*_checked(actions), align="center", margin=8),
        sizing_mode="stretch_both",
        min_height=200,
        styles={"justify-content": "center"},
    )


class Slot(pn.Column):
    """A place whose content is swapped.

    Use it for whatever someone must not see: content with ``visible=False`` is still sent.
    """

    def __init__(self, *parts: Part, **params: Any) -> None:
        super().__init__(**{"sizing_mode": "stretch_width"} | params)
        self._own_sizing = self.sizing_mode
        self.show(*parts)

    def show(self, *parts: Part) -> None:  # type: ignore[override]
        """Replace the content, or remove it."""
        objects = [pn.panel(part) for part in _checked(parts)]
        # Panel would stretch it for such content by itself, but with a warning in the log.
        fills = any(getattr(each, "sizing_mode", None) == "stretch_both" for each in objects)
        self.param.update(
            objects=objects, sizing_mode="stretch_both" if fills else self._own_sizing
        )


def _checked(parts: list[Part] | tuple[Part, ...]) -> list[Part]:
    if any(isinstance(part, str) for part in parts):
        raise TypeError("Panel would run a bare string as Markdown. Wrap it in text().")
    return list(parts)

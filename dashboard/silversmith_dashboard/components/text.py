"""Text that stays text.

Bare strings in layouts, Markdown, HTML, Alert, Typography and the titles of cards and tabs all run
scripts that they are given. Whatever a user may have typed goes through this module instead.
"""

import html
from typing import Any, ClassVar

import panel as pn

_STYLE = """
:host { min-width: 0; }
p, h2, h3 { margin: 0; font: 13px/1.45 var(--font); overflow-wrap: anywhere; }
p { white-space: pre-line; }
h2 { font-size: 16px; font-weight: 700; }
h3 { font-size: 11px; font-weight: 700; letter-spacing: 0.07em; text-transform: uppercase; }
h3, .muted { color: var(--mui-palette-text-secondary); }
.problem, .caution { padding-left: 9px; border-left: 3px solid var(--mui-palette-error-main); }
.caution { border-color: var(--mui-palette-warning-main); }
.copy { display: flex; align-items: start; border-radius: 6px; }
.copy { background: var(--mui-palette-action-selected); }
.copyable { flex: 1; padding: 8px; font-family: monospace; user-select: all; }
.copy button { padding: 8px 10px; border: 0; background: none; font: 13px/1.45 var(--font); }
.copy button { color: var(--mui-palette-primary-main); cursor: pointer; }
:host > div { width: 100%; }
.icon { font: 44px/1 "Material Icons Outlined"; color: var(--mui-palette-text-secondary); }
"""
_ARIA = {"icon": 'aria-hidden="true"', "problem": 'role="alert"'}


class Text(pn.pane.HTML):
    """Shows its `object` character for character. Assign to `object` to change it."""

    priority: ClassVar[bool] = False  # Keeps Panel from choosing this pane for other objects.

    def __init__(self, content: str, *, tag: str = "p", kind: str = "", **params: Any) -> None:
        self._tag, self._kind = tag, kind
        defaults = {
            "sizing_mode": None if "width" in params else "stretch_width",
            "margin": (4, 10),
        }
        params = defaults | {"disable_math": True, "stylesheets": [_STYLE]} | params
        super().__init__(content, **params)  # type: ignore[no-untyped-call]

    def _transform_object(self, obj: Any) -> dict[str, Any]:
        attributes = f'class="{self._kind}" {_ARIA.get(self._kind, "")}'
        markup = f"<{self._tag} {attributes}>{html.escape(obj or '')}</{self._tag}>"
        if self._kind == "copyable":
            markup = f'<div class="copy">{markup}<button data-copies>Copy</button></div>'
        return super()._transform_object(markup if obj else "")


def text(content: str = "", *, muted: bool = False, **params: Any) -> Text:
    """A paragraph. Line breaks are kept."""
    return Text(content, kind="muted" if muted else "", **params)


def heading(content: str = "", **params: Any) -> Text:
    """The title of a main area."""
    return Text(content, tag="h2", **params)


def problem(content: str = "", **params: Any) -> Text:
    """An error that stays in its place on the page."""
    return Text(content, kind="problem", **params)


def caution(content: str = "", **params: Any) -> Text:
    """A caveat about something that did work."""
    return Text(content, kind="caution", **params)


def copyable(content: str, **params: Any) -> Text:
    """A link or a command, with a button that copies it."""
    return Text(content, kind="copyable", **params)

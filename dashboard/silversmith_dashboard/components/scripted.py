"""Components that a script in ``static/`` draws."""

from typing import Any, ClassVar

from panel.custom import JSComponent

from silversmith_dashboard.templating import STATIC

# Bokeh gives each component a typeface of its own choosing.
_FONT = ":host > div { font-family: var(--font, system-ui); }"


class Scripted(JSComponent):
    """Its subclasses name their files, and are as wide as their column unless told otherwise.

    Panel evaluates the script from a blob, where relative imports cannot resolve. It can import
    from ``silversmith/``, which the page maps to ``static/``.
    """

    _script: ClassVar[str]
    _styles: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._esm = STATIC / cls._script
        cls._stylesheets = [_FONT, *((STATIC / name).read_text("utf-8") for name in cls._styles)]

    def __init__(self, **params: Any) -> None:
        defaults = {"sizing_mode": "stretch_width", "margin": (4, 10)}
        super().__init__(**defaults | params)  # type: ignore[no-untyped-call]

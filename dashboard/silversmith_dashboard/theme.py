"""The colours and type of the light and dark themes, for Material components and plain CSS."""

from typing import Any

from bokeh.themes import Theme

_PALETTES = {
    "dark": {
        "primary": {"main": "#62b4f5", "contrastText": "#08131d"},
        "error": {"main": "#ff8f70"},
        "warning": {"main": "#f0b849"},
        "success": {"main": "#4cc9a4"},
        "background": {"default": "#12151a", "paper": "#1b1f26"},
        "text": {"primary": "#e7eaef", "secondary": "#a0aab8"},
        "action": {"hover": "#ffffff12", "selected": "#62b4f526"},
        "default": {"dark": "#a0aab8"},
    },
    "light": {
        "primary": {"main": "#0a66ad", "contrastText": "#ffffff"},
        "error": {"main": "#b93a10"},
        "warning": {"main": "#946200"},
        "success": {"main": "#00785a"},
        "background": {"default": "#f2f4f7", "paper": "#ffffff"},
        "text": {"primary": "#1a2029", "secondary": "#566170"},
        "action": {"hover": "#0000000b", "selected": "#0a66ad1c"},
    },
}
_DIVIDERS = {"dark": "#313743", "light": "#d9dee5"}
_FONT = "Roboto, system-ui, -apple-system, 'Segoe UI', Arial, sans-serif"

THEME_COOKIE = "silversmith-theme"


def material_theme(theme: str) -> dict[str, Any]:
    """Return the Material configuration of the ``"dark"`` or ``"light"`` theme."""
    toggle = {"textTransform": "none", "color": _PALETTES[theme]["text"]["primary"]}
    ring = {"outline": f"2px solid {_PALETTES[theme]['text']['primary']}", "outlineOffset": -2}
    return {
        "palette": {**_PALETTES[theme], "divider": _DIVIDERS[theme]},
        "typography": {"fontFamily": _FONT, "fontSize": 12.25, "button": {"fontWeight": 500}},
        "shape": {"borderRadius": 6},
        "components": {
            "MuiButtonBase": {
                "defaultProps": {"disableRipple": True},
                "styleOverrides": {"root": {"&.Mui-focusVisible": ring}},
            },
            "MuiFormLabel": {
                "styleOverrides": {"root": {"&:not([data-shrink])": {"fontSize": 13}}}
            },
            "MuiToggleButton": {"styleOverrides": {"root": toggle}},
            "MuiPaper": {"styleOverrides": {"root": {"backgroundImage": "none"}}},
        },
    }


def plot_theme(theme: str) -> Theme:
    """Return the colours and type of Bokeh's plots."""
    strong, muted = (_PALETTES[theme]["text"][name] for name in ("primary", "secondary"))
    line = _DIVIDERS[theme]

    def lettering(part: str, color: str) -> dict[str, str]:
        return {f"{part}text_color": color, f"{part}text_font": _FONT}

    ticks = {"major_tick_line_color": muted, "minor_tick_line_color": None}
    attributes = {
        "Plot": {"outline_line_color": None},
        "Grid": {"grid_line_color": line},
        "Title": lettering("", strong),
        "Legend": lettering("label_", strong),
        "Axis": {
            "axis_line_color": muted,
            "axis_label_text_font_style": "normal",
            **ticks,
            **lettering("axis_label_", muted),
            **lettering("major_label_", muted),
        },
        "BaseColorBar": {
            "background_fill_alpha": 0,
            "title_text_font_style": "normal",
            **lettering("title_", muted),
            **lettering("major_label_", muted),
        },
    }
    return Theme(json={"attrs": attributes})


def css_variables(theme: str) -> str:
    """Declare a theme under Material's own variable names, for everything that is not Material."""
    colours = "".join(
        f"--mui-palette-{group}-{name}:{colour};"
        for group, members in _PALETTES[theme].items()
        for name, colour in members.items()
    )
    return f"{colours}--mui-palette-divider:{_DIVIDERS[theme]};--font:{_FONT};color-scheme:{theme};"

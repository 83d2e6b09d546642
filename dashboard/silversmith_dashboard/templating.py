"""The HTML templates and static files of the package."""

import hashlib
from pathlib import Path

import jinja2

from silversmith.workspace.settings import SHORTEST_PASSWORD
from silversmith_dashboard.theme import THEME_COOKIE, css_variables

STATIC = Path(__file__).parent / "static"
STATIC_VERSION = hashlib.sha256(
    repr(sorted((path, path.stat().st_mtime_ns) for path in STATIC.rglob("*"))).encode()
).hexdigest()[:12]

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(
    css_variables=css_variables, theme_cookie=THEME_COOKIE, shortest_password=SHORTEST_PASSWORD
)

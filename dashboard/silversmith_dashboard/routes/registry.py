"""Collects the routes of every module in this package."""

import importlib
import pkgutil

from silversmith_dashboard import routes
from silversmith_dashboard.routes.base import Route


def all_routes() -> list[Route]:
    """Return every route that the server offers."""
    modules = (
        importlib.import_module(f"{routes.__name__}.{module.name}")
        for module in pkgutil.iter_modules(routes.__path__)
    )
    return [route for module in modules for route in getattr(module, "ROUTES", ())]

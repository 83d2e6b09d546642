"""HTTP routes. Each module that defines ``ROUTES`` is served, behind the guard in `base`."""

"""The `silversmith` command with one more page, on which tests mount components.

``/bench?build=support.example:build`` draws what that function returns for the session.
"""

import os
import pkgutil

from silversmith.cli.main import main
from silversmith.workspace.jobs import process
from silversmith_dashboard.pages import registry


class Bench(registry.Page):
    module = __name__


def build(session):
    return pkgutil.resolve_name(session.query["build"])(session)


if __name__ == "__main__":
    registry.PAGES += (Bench("bench", "Bench", "build", listed=False, has_demo=False),)
    if "PYTEST_VERSION" in os.environ:  # Other tests would starve a batch at the lowest priority.
        process._BATCH_NICENESS = 0
    main()

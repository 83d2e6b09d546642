"""The results tab."""

from collections.abc import Callable
from functools import partial

import panel as pn

from silversmith.studies.reads import StudyData
from silversmith.workspace.studies.results import study_data
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.layout import card
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.session import Session

_REFRESH_SECONDS = 5


def results_tab(
    session: Session, study: Study, on_leave: Callable[[Callable[[], object]], object]
) -> pn.Column:
    """Follow a study's results until the function that is given to `on_leave` is called."""
    columns = ("reader", "case", "structure", "method", "outcome", "seconds")
    table = Table({key: key.capitalize() for key in columns}, empty="No trial is submitted yet.")

    def show(data: StudyData) -> None:
        table.show(
            vars(read) | {"seconds": read.times and read.times.active} for read in data.reads
        )

    on_leave(session.every(_REFRESH_SECONDS, partial(study_data, session.project, study.id), show))
    return card("Submitted trials", table)

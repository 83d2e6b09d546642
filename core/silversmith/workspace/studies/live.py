"""The analysis of a study whose readers may still be at work."""

import threading
from dataclasses import replace
from typing import Any

from silversmith.studies.analysis.measured import Memory
from silversmith.studies.analysis.results import StudyResults
from silversmith.studies.analysis.settings import Options
from silversmith.studies.reads import StudyData
from silversmith.workspace.project import Project
from silversmith.workspace.studies.results import study_data


class LiveAnalysis:
    """Keeps a study's results up to date, and scores again only the cases that have changed."""

    def __init__(self, project: Project, study_id: int) -> None:
        self._project, self._study_id = project, study_id
        self._memory: Memory = {}
        self._latest: StudyResults | None = None
        self._lock = threading.Lock()

    def results(self, *, idle_threshold: float, **settings: Any) -> StudyResults:
        """Return the results under the settings of a plan: the same object until they change."""
        options = Options(**settings)
        with self._lock:
            data = study_data(self._project, self._study_id, idle_threshold=idle_threshold)
            latest = self._latest
            if not latest or (latest.options, _facts(latest.data)) != (options, _facts(data)):
                self._latest = latest = StudyResults(data, options, memory=self._memory)
            return latest


def _facts(data: StudyData) -> StudyData:
    """Leave out the functions that load arrays, which never compare equal. Cases are frozen."""
    return replace(data, reads=[replace(read, mask=None) for read in data.reads], cases={})

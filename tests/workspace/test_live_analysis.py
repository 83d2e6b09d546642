from silversmith.studies.analysis import measured
from silversmith.studies.reads import Outcome
from silversmith.workspace.studies.live import LiveAnalysis
from silversmith.workspace.studies.roster import Roster
from support.studies import Participant, open_study


def test_only_cases_that_changed_are_scored_again(project, monkeypatch):
    scored, score = [], measured.score
    monkeypatch.setattr(measured, "score", lambda *given: scored.append(given[0]) or score(*given))
    study = open_study(project)
    reader, live = Participant(project, study), LiveAnalysis(project, study.id)

    def results(**options):
        return live.results(**study.design.plan | options)

    def volumes():
        return results().scores.query("metric == 'volume'").value.sum()

    assert not results().targets
    reader.read()
    last = reader.read()
    assert results() is results()
    assert results(margin=0.1).options.margin == 0.1
    assert len(scored) == 2

    before = volumes()
    Roster(project, study.id).reopen(reader.id, last, "A part was forgotten")
    assert volumes() == before
    reader.paint(reader.start(), y=30, x=30)
    reader.reading.submit(last, Outcome.DRAWN)
    assert volumes() == 1.5 * before
    assert len(scored) == 3

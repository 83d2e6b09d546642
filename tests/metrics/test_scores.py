import math

import numpy as np
import pytest

import silversmith as ss
from silversmith.metrics.scores import Score, failure, missing, score_table
from silversmith.metrics.summary import summarize


def test_the_table_has_the_keys_that_apply_as_text():
    rows = [Score({"method": "a", "case": "007"}, "dice", 1), failure("bad", case="8", seed="1")]
    table = score_table(rows)
    assert list(table) == ["case", "method", "seed", "metric", "value", "unit", "status"]
    assert table["case"].tolist() == ["007", "8"]
    assert table["status"].tolist() == ["ok", "failed: bad"]
    assert Score.from_dict(rows[0].to_dict()) == rows[0]


def test_an_empty_prediction_is_counted_and_never_improves_a_mean():
    square = ss.as_mask(np.pad(np.ones((3, 3)), 2), "yx")
    predictions = {"a": square, "b": square, "c": square & False}
    rows = [row for c, p in predictions.items() for row in ss.compare(p, square).scores(case=c)]
    summary = summarize(score_table(rows)).set_index("metric")
    assert summary.loc["dice", ["n", "mean", "missed"]].tolist() == [3, pytest.approx(2 / 3), 1]
    assert summary.loc["dice", ["low", "high"]].tolist() == [0, 1]
    assert summary.loc["hd95", ["mean", "median", "finite_mean"]].tolist() == [math.inf, 0, 0]


def test_the_case_is_the_unit_of_an_interval():
    values = [("a", 0.5), ("a", 0.7), ("a", 0.6), ("b", 0.8)]
    row = summarize(score_table(Score({"case": c}, "dice", v) for c, v in values)).iloc[0]
    assert (row["n"], row["mean"]) == (2, pytest.approx(0.7))


def test_failures_count_in_each_group_that_they_concern():
    rows = [Score({"case": "1", "rater": rater}, "dice", 0.9) for rater in "AB"]
    rows += [missing(case="2", rater="A"), failure("bad", case="3"), missing(case="1", rater="C")]
    summary = summarize(score_table(rows), by=["rater"])
    assert summary[["rater", "metric", "missing", "failed"]].to_numpy().tolist() == [
        ["A", "dice", 1, 1],
        ["B", "dice", 0, 1],
        ["C", "failure", 1, 0],
    ]


def test_an_empty_table_has_an_empty_summary():
    assert summarize(score_table([])).empty

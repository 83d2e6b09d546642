import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import silversmith as ss
from silversmith.reports.charts import Band, Bars, Chart, Heatmap, Line, Points, Rule
from silversmith.reports.document import Report
from silversmith.reports.pictures import Outline, busiest_slice, picture
from silversmith.reports.svg import to_svg

HOSTILE = "<script>$x_$</script>"


def texts(chart):
    return set(ElementTree.fromstring(to_svg(chart)).itertext())


def pixels(drawn):
    return np.asarray(Image.open(io.BytesIO(drawn.png)))


def test_series_stand_side_by_side_in_their_category():
    first, second = Chart([Bars(["a", "b"], [1, 2], "p"), Bars(["b"], [3], "q")]).layout().marks
    assert first.x == pytest.approx([-0.2, 0.8])
    assert second.x == pytest.approx([1.2])


def test_infinite_distances_are_not_drawn():
    (points,) = Chart([Points([0, 1], [2, np.inf])]).layout().marks
    assert np.array_equal(points.y, [2, np.nan], equal_nan=True)


def test_a_figure_shows_users_text_as_typed():
    marks = [
        Band([1, 2], [0, 1], [2, 3], "_mean"),
        Line([1, 2], [1, 2], "_mean"),
        Points([1, 2], [1, 2], HOSTILE, low=[0, 1], high=[2, 3]),
        Rule(1),
    ]
    assert {HOSTILE, "_mean"} <= texts(Chart(marks, log_x=True))


def test_a_heat_map_prints_its_values():
    assert {"0.25", "row"} <= texts(Chart([Heatmap(["a", "b"], ["row"], [[0.25, np.nan]])]))


def test_a_report_escapes_every_block():
    image = ss.as_image(np.eye(4), "yx")
    report = Report(HOSTILE).heading(HOSTILE).text(HOSTILE).notice(HOSTILE).listing(HOSTILE)
    report.table(pd.DataFrame({HOSTILE: [HOSTILE]}))
    report.figures(
        Chart([Bars([HOSTILE], [1])], title=HOSTILE),
        picture(image, [Outline(image > 0, HOSTILE, "#ff0000")], caption=HOSTILE),
    )
    html = report.html()
    assert "<script" not in html
    assert html.count("&lt;script&gt;") == 13


def test_a_picture_has_the_true_aspect_and_outlines_the_chosen_slice():
    values = np.zeros((3, 8, 8))
    values[2, 2:6, 2:6] = 1
    image = ss.as_image(values, "zyx", spacing={"y": 1, "x": 2})
    at = busiest_slice(image)
    drawn = pixels(picture(image, [Outline(image > 0, "", "#ff0000")], at=at, size=64))
    assert at == {"z": 2}
    assert drawn.shape == (32, 64, 3)
    assert drawn[8, 32].tolist() == [255, 0, 0]
    assert drawn[16, 32].tolist() == [255, 255, 255]


def test_differences_tint_red_and_blue():
    difference = ss.as_image([[-1.0, 0, 1]], "yx")
    low, zero, high = pixels(picture(difference * 0, heat=difference, signed=True, size=3))[0]
    assert low[2] > low[0]
    assert high[0] > high[2]
    assert not zero.any()

import numpy as np
import pytest
from bokeh.plotting import figure

from silversmith.reports.charts import Chart, Heatmap, Points, Rule
from silversmith_dashboard.components.plot import Plot


def figure_of(plot):
    return plot.__panel__().get_root().select_one({"type": figure})


@pytest.mark.filterwarnings("error::bokeh.util.warnings.BokehUserWarning")
def test_a_live_plot_keeps_its_figure_and_grows_its_axes():
    def chart(count):
        return Chart([Points(np.arange(count), np.arange(count), "Dice"), Rule(0.5)])

    plot = Plot(chart(0))
    drawn = figure_of(plot)
    plot.show(chart(3))
    plot.show(chart(10))
    assert drawn.x_range.end > 9
    assert drawn.y_range.end > 9


def test_a_click_says_which_cell_it_met_each_time():
    clicks = []
    chart = Chart([Heatmap(["a", "b"], ["c", "d"], np.eye(2))])
    (cells,) = figure_of(Plot(chart, on_click=lambda *place: clicks.append(place))).renderers
    cells.data_source.selected.indices = [3]
    cells.data_source.selected.indices = [3]
    assert clicks == [(0, 3), (0, 3)]

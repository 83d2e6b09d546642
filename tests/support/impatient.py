"""A page that shows two parts, then changes what is inside one and what is beside the other."""

from silversmith.reports.charts import Chart, Points
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Slot
from silversmith_dashboard.components.plot import Plot
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import text


def build(session):
    first, second, inner = Slot(), Slot(), Slot(text("At first"))
    chart = Chart(title="Dots", marks=[Points(x=[1, 2, 3], y=[1, 2, 3])])
    plot = Plot(chart, on_click=lambda _, point: session.notify(f"Point {point}"))
    plotted = Slot(plot, Table({"name": "Name"}))

    def show():
        first.show(inner, Table({"name": "Name"}))
        second.show(plotted)

    def change():
        inner.show(text("In the end"))
        second.show(plotted, text("Beside it"))

    return Slot(button("Show", show), button("Change", change), first, second)

"""Read and click the live plots of a page."""

from contextlib import suppress

from playwright.sync_api import expect

_VIEWS = "[...Bokeh.index.all_views()].filter((view) => view.model.type === 'Figure')"
_POINTS = f"""
    const view = {_VIEWS}.find((each) => each.model.title.text === title);
    const mark = view?.model.renderers.find((each) => each.data_source?.data.hint);
    const data = mark?.data_source.data;
"""


def points_in(page, title, at_least):
    """Wait until the first clickable mark of a plot has so many points, and return their number."""
    script = f"([title, least]) => {{ {_POINTS} return data?.x.length >= least && data.x.length }}"
    return page.wait_for_function(script, arg=[title, at_least], polling=100).json_value()


def click_point(page, title, number, *, shows):
    """Click a point of that mark with the mouse, and wait for what it `shows`.

    A live plot may move between finding the point and the click, which then meets nothing.
    """
    script = f"""([title, number]) => {{
        {_POINTS}
        if (!view?.is_idle) return false;
        const box = view.canvas_view.el.getBoundingClientRect();
        const {{x_scale, y_scale}} = view.frame;
        const [x, y] = [x_scale.compute(data.x[number]), y_scale.compute(data.y[number])];
        return [box.left + x, box.top + y];
    }}"""
    for _ in range(3):
        page.mouse.click(*page.wait_for_function(script, arg=[title, number]).json_value())
        with suppress(AssertionError):
            return expect(shows).to_be_visible(timeout=10_000)
    return expect(shows).to_be_visible()


def plot_heights(page):
    return page.evaluate(f"{_VIEWS}.map((view) => view.el.getBoundingClientRect().height)")

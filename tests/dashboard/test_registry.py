import panel as pn
from bokeh.document import Document
from bokeh.io.doc import patch_curdoc
from panel.custom import JSComponent

from silversmith_dashboard.pages.registry import PAGES


def test_a_page_that_loads_during_a_callback_of_another_can_be_drawn(monkeypatch):
    def import_module(name):
        return type("Component", (JSComponent,), {"_esm": "export function render() {}"})

    other = Document()
    other._session_context = object
    monkeypatch.setitem(pn.state._connected, other, True)
    with patch_curdoc(other), monkeypatch.context() as patch:
        patch.setattr("importlib.import_module", import_module)
        component = PAGES[0].load()
    # The browser cannot resolve these in a page's first document.
    assert not component().get_root()._defs

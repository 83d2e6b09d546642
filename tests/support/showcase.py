"""A page with each of the common components on it."""

import gc

import param

from silversmith.errors import InputError
from silversmith.settings import Choice, Flag, Integer, Number
from silversmith_dashboard.components.buttons import button, link_button
from silversmith_dashboard.components.controls import control, text_input
from silversmith_dashboard.components.downloads import download, download_button
from silversmith_dashboard.components.layout import Slot, card, empty_state, page_layout, section
from silversmith_dashboard.components.scan_picker import ScanPicker
from silversmith_dashboard.components.table import Table
from silversmith_dashboard.components.text import copyable, text
from silversmith_dashboard.session import Session

SETTINGS = [
    Number("w", "Mixing", "How far patches mix.", default=2.0, minimum=0, maximum=8, symbol="w"),
    Number(
        "floor",
        "Floor",
        "A share.",
        default=0.001,
        minimum=0,
        maximum=1,
        step=1e-4,
        logarithmic=True,
    ),
    Integer("steps", "Steps", "How many.", default=8, minimum=0, maximum=50),
    Integer("seed", "Seed", "Any number.", default=0, minimum=0, maximum=2**32),
    Choice("near", "Neighbours", "Which.", default=None, options={None: "All", 8: "Eight"}),
    Flag("clip", "Clip", "Keep in range.", default=True),
]


class State(param.Parameterized):
    w = param.Number(2.0)
    floor = param.Number(0.001)
    steps = param.Integer(8)
    seed = param.Integer(0)
    near = param.Parameter(None)
    clip = param.Boolean(True)


def build(session):
    state, said, slot = State(), text(), Slot()
    table = Table(
        {"name": "Name", "dice": "Dice"},
        [
            {"name": f"case {n}", "dice": dice, "key": "unsent"}
            for n, dice in [(10, 0.5), (9, 0.75)]
        ],
        on_select=lambda row: say(f"chose {row['name']}"),
        actions={"Remove": lambda row: say(f"removed {row['name']}")},
    )

    def say(words):
        said.object = words

    def show_scan(scan):
        say(f"scan {scan and scan.name}")
        if scan:
            table.show([{"name": scan.name}], {"name": scan.name})
            slot.show(card(scan.name, text(scan.name)))
            session.notify(scan.name)

    def refuse():
        raise InputError("liver.nii is cut short.")

    def write(folder):
        (folder / "results").mkdir()
        (folder / "results" / "scores.csv").write_text("dice\n1\n")
        return folder / "results"

    state.param.watch(lambda event: say(f"{event.name} = {event.new}"), [s.name for s in SETTINGS])

    def invite():
        say(f"invited {guest.value}")
        guest.value = ""

    guest = text_input("Guest", on_enter=invite)
    controls = [
        guest,
        copyable("a <link>"),
        section("Scan", ScanPicker(session, show_scan)),
        section("Settings", *(control(setting, state) for setting in SETTINGS)),
        button("Reset", lambda: state.param.update(floor=0.00123), kind="primary"),
        button("Use the seed", lambda: session.notify(f"used {state.seed}")),
        button("Refuse", refuse),
        button("Refuse later", lambda: session.run(refuse)),
        button(
            "Delete",
            lambda: session.confirm("Sure?", "Delete", lambda: say("deleted")),
            kind="danger",
        ),
        button("Rename", lambda: session.prompt("New name", "Rename", say, "old"), kind="quiet"),
        download_button(session, "Download", write, subject=lambda: "experiment 1"),
    ]
    empty = empty_state("Nothing yet", "Add a scan.", link_button("Data", session.page_url("data")))
    return page_layout(controls, empty, details=[said, table, slot])


def broken(session):
    raise InputError("heart.nrrd has gone.")


def census(session):
    """Names the pages that are still in the server's memory."""
    gc.collect()
    alive = [each for each in gc.get_objects() if type(each) is Session]
    return text(f"Alive: {[each.query for each in alive if 'build' not in each.query]}.")


def faulty(session):
    raise KeyError(session.project.name)


def large_download(session):
    """Starts a download of more than any socket's buffers hold."""

    def write(folder):
        with (folder / "zeros").open("wb") as file:
            file.truncate(200 << 20)
        return folder / "zeros"

    download(session, write, subject="scan 1")
    return text()

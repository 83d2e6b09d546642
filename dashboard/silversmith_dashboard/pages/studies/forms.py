"""How structures, methods and questions are listed and edited."""

from typing import Any

import panel_material_ui as pmui
from panel_material_ui.widgets.base import MaterialWidget

from silversmith.settings import Integer, Number, Setting
from silversmith.studies.design import Arm, Structure
from silversmith.studies.questions import KINDS, MOMENTS, Question
from silversmith.studies.settings import MINUTES, TOOLS
from silversmith.workspace.names import one_line
from silversmith_dashboard.components.controls import control, number_input, select, text_input
from silversmith_dashboard.components.layout import Part, Slot, fields
from silversmith_dashboard.components.table import Row
from silversmith_dashboard.pages.studies.parts import Form, Listing


def field_for(setting: Setting[Any], value: Any) -> MaterialWidget:
    """The control for a setting. Numbers are typed, since sliders are too coarse for a protocol."""
    if not isinstance(setting, Integer | Number):
        return control(setting, value=value)
    return number_input(
        f"{setting.label} ({setting.unit})" if setting.unit else setting.label,
        whole=isinstance(setting, Integer),
        description=setting.help,
        value=value,
        start=setting.minimum,
        end=setting.maximum,
        step=getattr(setting, "step", 1),
    )


def text_area(label: str, value: str) -> pmui.TextAreaInput:
    looks = {"sizing_mode": "stretch_width", "size": "small", "margin": (7, 10)}
    return pmui.TextAreaInput(label=label, value=value, rows=3, auto_grow=True, **looks)


def checkbox(label: str, value: bool) -> pmui.Checkbox:
    """A box to tick. Its label must not be a user's text."""
    return pmui.Checkbox(label=label, value=value, size="small", margin=(0, 10), width=170)


def _structure_form(old: Structure | None) -> Form:
    old = old or Structure("")
    name = text_input("Structure", value=old.name)
    instructions = text_area("Instructions", old.instructions)
    return Form([name, instructions], lambda: Structure(one_line(name.value), instructions.value))


def _arm_form(old: Arm | None) -> Form:
    old = old or Arm("", ("level_set",))
    name, minutes = text_input("Method", value=old.name), field_for(MINUTES, old.minutes)
    boxes = {tool: checkbox(label, tool in old.tools) for tool, label in TOOLS.items()}
    instructions = text_area("Instructions", old.instructions)

    def result() -> Arm:
        tools = tuple(tool for tool, box in boxes.items() if box.value)
        return Arm(one_line(name.value), tools, instructions.value, minutes.value)

    return Form([fields(name, minutes), fields(*boxes.values()), instructions], result)


def _arm_cells(arm: Arm) -> Row:
    tools = ", ".join(TOOLS[tool] for tool in arm.tools)
    return vars(arm) | {"tools": tools, "minutes": f"{arm.minutes:g}"}


def _question_form(old: Question | None) -> Form:
    name = text_input("Short name", value=old.name if old else "")
    wording = text_input("Question", value=old.text if old else "")
    when = select("Asked", MOMENTS, value=old.when if old else "trial")
    labels = old.labels if old else ()
    ends = labels if old and old.kind == "scale" else ("", "")
    low, high = text_input("0 means", value=ends[0]), text_input("10 means", value=ends[1])
    options = text_area("Options, one on each line", "\n".join(labels))
    details = Slot()

    def show_details(kind: str) -> None:
        parts: dict[str, list[Part]] = {"scale": [fields(low, high)], "choice": [options]}
        details.show(*parts.get(kind, []))

    kind = select("Answer", KINDS, value=old.kind if old else "scale", on_change=show_details)
    show_details(kind.value)

    def result() -> Question:
        given = {"scale": [low.value, high.value], "choice": options.value.splitlines(), "text": []}
        labels = tuple(filter(None, map(one_line, given[kind.value])))
        return Question(
            one_line(name.value), wording.value, when=when.value, kind=kind.value, labels=labels
        )

    return Form([wording, fields(name, when, kind), details], result)


def _question_cells(question: Question) -> Row:
    answer = {
        "scale": " to ".join(question.labels) + " (0 to 10)",
        "choice": ", ".join(question.labels),
        "text": KINDS["text"],
    }[question.kind]
    return {"text": question.text, "when": MOMENTS[question.when], "answer": answer}


STRUCTURES = Listing(
    "structures",
    "Structures",
    "What readers segment, one structure to a trial.",
    {"name": "Structure", "instructions": "Instructions"},
    vars,
    _structure_form,
    add="Add structure",
)
ARMS = Listing(
    "arms",
    "Methods",
    "The arms of the study. The server refuses any tool that a trial's method does not allow.",
    {"name": "Method", "tools": "Tools", "instructions": "Instructions", "minutes": MINUTES.label},
    _arm_cells,
    _arm_form,
    add="Add method",
)
QUESTIONS = Listing(
    "questions",
    "Questions",
    "No answer is preselected, and only free text may be left empty.",
    {"text": "Question", "when": "Asked", "answer": "Answer"},
    _question_cells,
    _question_form,
    add="Add question",
)

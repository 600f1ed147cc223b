"""Pickers for a notebook. Each draws again when a choice changes, and needs a running kernel for that."""

from html import escape

import ipywidgets as widgets

from balmslab.agents.wording import describe_window
from balmslab.benchmark.figures import data
from balmslab.cases.cutting import Cases
from balmslab.data.cube import Cube


class _Picker(widgets.VBox):
    def __init__(self, choices: list[widgets.Dropdown], *more: widgets.Widget) -> None:
        self.image = widgets.Image(format="png", layout={"max_width": "min(100%, 900px)"})
        super().__init__([widgets.HBox(choices, layout={"flex_flow": "row wrap"}), self.image, *more])

    def __repr__(self) -> str:
        return "Pickers, which need a running notebook in a browser."


class PersonPicker(_Picker):
    """A ``participant`` and a ``channel``, drawn over the whole study above the person's reports."""

    def __init__(self, cube: Cube, target: str | None) -> None:
        self._cube, self._target = cube, target
        self.participant = widgets.Dropdown(description="Participant", options=list(cube.daily.indexes["participant"]))
        self.channel = widgets.Dropdown(description="Channel", options=list(cube.daily))
        super().__init__([self.participant, self.channel])
        for choice in (self.participant, self.channel):
            choice.observe(self._draw, "value")
        self._draw()

    def _draw(self, _: object = None) -> None:
        self.image.value = data.person(self._cube, self.participant.value, self.channel.value, self._target).png()


class CasePicker(_Picker):
    """A ``participant`` and a ``case`` of theirs: its window, and the same as ``health_llm`` is shown it."""

    def __init__(self, cases: Cases) -> None:
        self._cases, self.text = cases, widgets.HTML()
        self.participant = widgets.Dropdown(
            description="Participant", options=list(cases.table["participant"].unique())
        )
        self.case = widgets.Dropdown(description="Case")
        super().__init__([self.participant, self.case], self.text)
        self.participant.observe(self._offer_cases, "value")
        self.case.observe(self._draw, "value")
        self._offer_cases()

    def _offer_cases(self, _: object = None) -> None:
        table = self._cases.table
        own = table["case"][table["participant"] == self.participant.value].tolist()
        self.case.value = None  # or the first of the new options would be drawn on the way
        self.case.options = own
        self.case.value = own[len(own) // 2]

    def _draw(self, _: object = None) -> None:
        if self.case.value is None:
            return
        case = self._cases[self.case.value]
        label = self._cases.table["label"].iloc[self._cases.row_of(case.id)]
        told = f"{describe_window(case)}\n\nKept from every system: the person reported {case.target} {label:g}."
        self.image.value = data.case(case).png()
        self.text.value = f'<pre style="white-space: pre-wrap; line-height: 1.4">{escape(told)}</pre>'

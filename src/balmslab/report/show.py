"""Views for a notebook."""

import json
import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd

from balmslab.audit import viewer
from balmslab.audit.viewer import cases
from balmslab.benchmark import names
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.claims import check
from balmslab.data.cube import Cube
from balmslab.data.scale import Scale
from balmslab.display.tables import Whole
from balmslab.display.words import Text
from balmslab.errors import UserError, unknown
from balmslab.evidence import Window
from balmslab.evidence.cases import as_window
from balmslab.report import plots
from balmslab.stats.metrics import classes

__all__ = [
    "answers",
    "case_picker",
    "cases",
    "checked",
    "dictionary",
    "figure",
    "person_picker",
    "signatures",
    "text",
    "trace",
]
_NO_AGENTS = "This run has no agents."


def dictionary(cube: Cube) -> Whole:
    """``cube.dictionary`` in full, less any of its columns that is blank."""
    return Whole(cube.dictionary.loc[:, (cube.dictionary != "").any()])


def answers(predictions: pd.DataFrame, scale: Scale) -> pd.DataFrame | Text:
    """How often each system in ``predictions`` gave each answer of ``scale``, or failed, on each track.

    Of several targets it shows the first.
    """
    if predictions.empty:
        return Text(_NO_AGENTS)
    predictions = predictions[predictions["target"] == predictions["target"].iloc[0]]
    points = pd.Series(classes(predictions["prediction"].to_numpy(), scale), predictions.index, name="answer")
    given = points.map("{:g}".format).mask(predictions["failed"], "failed")
    counts = pd.crosstab([predictions["inputs"], names.systems(predictions).rename("system")], given)
    possible = dict.fromkeys(map("{:g}".format, classes(scale.points, scale)))
    return counts.reindex(columns=[*possible, "failed"], fill_value=0)


def signatures(program: Any) -> Text:
    """Each step of a DSPy program, as from ``balmslab.build_agent``: its fields in and out, and its instructions."""
    lines = [type(program).__name__]
    for name, step in program.named_predictors():
        instructions = textwrap.wrap(step.signature.instructions, 100)
        lines += [f"  {name}: {step.signature.signature}", *(f"      {line}" for line in instructions)]
    return Text("\n".join(lines))


def person_picker(cube: Cube, target: str | None = None) -> Any:
    """Pickers for a participant and a channel of ``cube``, above their readings and their reports of ``target``."""
    from balmslab.report.pickers import PersonPicker

    return PersonPicker(cube, target)


def case_picker(cases: Cases) -> Any:
    """Pickers for a participant and a case of ``cases``, one of ``Run.cases``, above its window."""
    from balmslab.report.pickers import CasePicker

    return CasePicker(cases)


def text(words: str) -> Text:
    """A model's words, wrapped and as they are: never as Markdown or HTML."""
    return Text("\n".join(textwrap.fill(line, 110) for line in words.splitlines()))


def trace(predictions: pd.DataFrame, row: int | None = None) -> Text:
    """A prediction from start to end: prompts, retrieved records, code and its output, and the answer.

    Args:
        predictions: As ``Run.predict_agents`` gives them.
        row: Its position among them. By default it is the last for which a model was called.
    """
    if predictions.empty:
        return Text(_NO_AGENTS)
    called = predictions[predictions["calls"] > 0]
    prediction = predictions.iloc[row] if row is not None else (called if len(called) else predictions).iloc[-1]
    parts = [part for event in json.loads(prediction["trace"] or "[]") for part in _told(event)]
    outcome = prediction["failure"] or f"predicted {prediction['prediction']:g}"
    heading = f"{prediction['system']} on {prediction['case']}: {outcome}, label {prediction['label']:g}"
    return Text("\n\n".join([heading, *(f"--- {title} ---\n{text}" for title, text in parts)]))


def checked(text: str, window: Case | Window | Mapping[str, Any]) -> viewer.Viewer:
    """The case viewer on one text and one window from anywhere, both as ``balmslab.check`` takes them."""
    window = as_window(window)
    claims = [finding.to_record() | {"about": finding.channels} for finding in check(text, window)]
    return viewer.Viewer([viewer.entry(window, text, claims)], total=1)


def figure(results: Any, name: str, setting: int = 0) -> Any:
    """A figure of a published or loaded run, as its report has it, or None if the run gave it nothing to show.

    Args:
        results: From ``balmslab.publish`` or ``balmslab.load``.
        name: That of a function in ``balmslab.plots``, or ``own_NAME`` for one of your own ``figures``.
        setting: For a figure of one setting, its position in the run's grid.
    """
    from IPython.display import Image

    if (drawn := results.figures) is None:
        raise UserError("These results have no report. Publish the run, or draw the figure with balmslab.plots.")
    if png := drawn.get(f"{name}_{setting + 1}", drawn.get(name)):
        return Image(png)
    if name not in plots.__all__:
        raise unknown("figure", name, [*plots.__all__, *(each for each in drawn if each.startswith("own_"))])
    return None


def _told(event: dict[str, Any]) -> list[tuple[str, str]]:
    match event["kind"]:
        case "call":
            return [*((m["role"], m["content"]) for m in event["messages"]), ("reply", event["error"] or event["text"])]
        case "retrieval":
            return [("retrieved", "\n".join(f"{c['cosine']:.3f} {c['text']}" for c in event["retrieved"]))]
        case "code":
            return [("observation", event["output"] + (event["error"] or ""))]
    return []

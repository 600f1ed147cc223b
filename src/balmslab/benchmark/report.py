"""The benchmark's part of the report: the verdict, the data, and each setting's leaderboard."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import pandas as pd

from balmslab.benchmark import glossary, names, published, questions
from balmslab.benchmark.figures import data, experiments, scores
from balmslab.benchmark.figures import questions as question_figures
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.results import Scores
from balmslab.benchmark.subgroups import COLD_START
from balmslab.display.page import Section
from balmslab.display.style import png, themed

_MOST_DETAILED = 4  # settings; later ones get only the figure of their errors, or a sweep's report would never end


def sections(results: Scores) -> Iterator[Section]:
    run, params = results.run, results.run.params
    board = results.leaderboard.assign(name=names.systems(results.leaderboard))
    settings = [
        [list(rows.itertuples()) for _, rows in setting.groupby("samples", sort=False)]
        for _, setting in board.groupby(SETTING, sort=False)
    ]
    named = dict.fromkeys(channel for name in params.channels for channel in params.channel_sets.get(name, []))
    by_origin = {"wearable", "phone"} & set(params.channels) - set(params.channel_sets)
    values = {
        "run": run,
        "cube": run.cube,
        "systems": list(glossary.systems(board)),
        "tracks": {inputs: glossary.track(inputs) for inputs in params.inputs},
        "metrics": set(board["metric"]),
        "collapse": board["mode_collapse"].any(),
        "sections": list(zip(results.verdicts, settings, strict=True)),
        "constant": dict.fromkeys(cases.target for cases in run.cases if cases.table["label"].nunique() == 1),
        "absent": [channel for channel in named if channel not in run.cube.channels],
        "unsorted": [name for name, channel in run.cube.channels.items() if by_origin and channel.source == "other"],
        "own_metrics": {name: board[name] for name in map(names.function, params.metrics)},
        "troubles": list(_troubles(results.predictions, board).itertuples()),
        "shared": list(board.drop_duplicates(CELL).query("shared_seconds > 0 or shared_tokens > 0").itertuples()),
        "paper": published.comparison(results),
    }
    yield Section("benchmark/section.html", values, _figures(results))
    yield Section("benchmark/questions.html", {"answers": _answers(results)}, question_figures.FIGURES.draw(results))
    yield Section("benchmark/appendix.html", values, place="appendix")


def _answers(results: Scores) -> dict[str, list[str]]:
    asked = (questions.targets, questions.horizons, questions.transfer, questions.agents, questions.plans)
    traits = [by for by in results.subgroups["by"].unique() if by != COLD_START]
    return {answer.__name__: list(answer(results)) for answer in asked} | {
        "cold_start": list(questions.groups(results, COLD_START)),
        "subgroups": [sentence for by in traits for sentence in questions.groups(results, by)],
    }


def _figures(results: Scores) -> dict[str, bytes]:
    run = results.run
    drawn = {"coverage": png(data.coverage(run.cube, run.target))} | experiments.FIGURES.draw(results)
    for setting in range(len(run.cases)):
        if setting < _MOST_DETAILED:
            drawn |= scores.FIGURES.draw(results, setting, suffix=f"_{setting + 1}")
        else:
            drawn[f"mae_{setting + 1}"] = png(scores.mae(results, setting))
    for name in run.params.figures:
        with themed():
            figure = run.own("figure", name)(results)
        if figure is not None:
            drawn[f"own_{names.function(name)}"] = png(figure)
            plt.close(figure.figure)
    return drawn


def _troubles(predictions: pd.DataFrame, board: pd.DataFrame) -> pd.DataFrame:
    """How often each system failed or fell back, by reason. A failure's own details stay in predictions.parquet."""
    predictions = predictions[predictions["failed"] | (predictions["fallback"] != "")]
    why = ("failed: " + predictions["failure"].str.replace(r"(?s):.*", "", regex=True)).where(
        predictions["failed"], predictions["fallback"]
    )
    troubled = predictions[CELL].assign(why=why).merge(board.drop_duplicates(CELL)[[*CELL, "name"]])
    return troubled.groupby(["name", "inputs", "why"], sort=False).size().reset_index(name="cases")

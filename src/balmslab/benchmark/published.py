"""Our MAEs beside those of the BALMS paper, and how this run departs from theirs."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.experiment import Benchmark
from balmslab.benchmark.results import Scores
from balmslab.display import words

CREDIT = "Wu et al., BALMS, arXiv:2608.27219, Table 3"


@dataclass(frozen=True)
class _Study:
    targets: tuple[str, ...]
    samples: int
    lookback: int
    inputs: str = "sensors"
    channels: tuple[str, ...] = ()


_GLOBEM_CHANNELS = (
    *("steps", "sleep_minutes", "sleep_efficiency", "screen_minutes"),
    *("outgoing_calls", "location_entropy", "bluetooth_devices", "wifi_scans"),
)
_STUDIES = {
    "pmdata": _Study(("stress",), 1448, 14, "sensors+mood", ("steps", "calories", "resting_hr", "sleep_minutes")),
    "globem": _Study(("feel_anxious", "phq4_anxiety"), 1640, 14, channels=_GLOBEM_CHANNELS),
    "diversityone": _Study(("mood",), 1355, 7),
}


@dataclass(frozen=True)
class Comparison:
    rows: list[tuple]
    departures: list[str]
    credit: str = CREDIT


def comparison(results: Scores) -> Comparison | None:
    """None unless the run follows the ``balms`` protocol, on the paper's target, with one of its backbones."""
    run = results.run
    study = _STUDIES.get(run.cube.dataset)
    if study is None or run.params.protocol != "balms" or run.params.train_on:
        return None
    with (files("balmslab.benchmark") / "balms_table3.csv").open() as file:
        paper = pd.read_csv(file).query("dataset == @run.cube.dataset").rename(columns={"mae": "published"})
    ours = results.leaderboard.query("backbone != '' and variant in ('', 'paper_scale') and horizon == 0")
    ours = ours[ours["target"].isin(study.targets)]
    model = ours["backbone"].map(lambda name: next((m for m in paper["backbone"] if _plain(m) in _plain(name)), ""))
    rows = ours.assign(model=model).merge(paper.rename(columns={"backbone": "model"}), on=["model", "system", "cot"])
    if rows.empty:
        return None
    rows["setting"] = [names.setting(row) for row in rows.itertuples()]
    return Comparison(
        list(rows.sort_values(["model", "system", "cot"]).itertuples()), list(_departures(run, study, rows))
    )


def _departures(run: Benchmark, study: _Study, rows: pd.DataFrame) -> Iterator[str]:
    if (rows["n"] != study.samples).any():
        yield f"The paper has {study.samples:,} samples; this run has {rows['n'].min():,}."
    if (rows["inputs"] != study.inputs).any():
        yield f"The paper's track is {study.inputs}; this run has {words.listed(list(rows['inputs'].unique()))}."
    if (rows["lookback"] != study.lookback).any():
        yield f"The paper looks back {study.lookback} days; not every row here does."
    people = run.cases[0].table["participant"].unique()
    used = {name for cases in run.cases for name in cases[0].channels}
    for channel in study.channels:
        have = (
            int(run.cube.daily[channel].sel(participant=people).notnull().any("date").sum()) if channel in used else 0
        )
        if have < len(people):
            yield f"The paper uses {channel}, which this run has for {have} of its {len(people)} participants."
    if study.channels and (extra := sorted(used - set(study.channels))):
        yield f"This run also shows {words.listed(extra)}."
    yield "The paper does not say how it chose its samples, or whether its window holds the target day. Ours does."
    yield "The prompts are our own. The paper's gives the scale's range without its meaning, as paper_scale does."
    yield "The paper's PHIA loads a person's whole record. Ours holds the window, and nothing after the cutoff."
    yield "Replies are constrained to a JSON schema, and a failed one counts as the training median."
    if run.cube.dataset == "pmdata":
        yield "Health-LLM's own code takes steps and calories from exercise logs. Ours are daily totals."


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))

"""A reviewer's questions, each answered in sentences. A question that the run does not raise has none."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, CONTROLS, SETTING
from balmslab.benchmark.results import Scores
from balmslab.benchmark.subgroups import COLD_START
from balmslab.benchmark.verdicts import sensors_help, with_p
from balmslab.display import words
from balmslab.stats.significance import ALPHA

_PLANNED_CASES = (1, 7, 30)


def targets(results: Scores) -> Iterator[str]:
    rows = results.leaderboard.drop_duplicates(CELL).dropna(subset="sensor_gain")
    if len(every := list(results.run.scales)) > 1 and len(rows):
        helped = list(rows["target"][sensors_help(rows)].unique())
        tests = f"Corrected for {words.counted(len(rows), 'test')} on {len(every)} targets"
        rest = [target for target in every if target not in helped]
        parts = [f"help for {words.listed(helped)}"] if helped else []
        parts += [f"are not shown to help for {words.listed(rest, 'or')}"] if rest else []
        yield f"{tests}, the sensors {', and '.join(parts)}."


def horizons(results: Scores) -> Iterator[str]:
    if len(results.run.params.horizon) < 2:
        return
    board = results.leaderboard.assign(name=names.systems(results.leaderboard)).drop_duplicates(CELL)
    for _, rows in board.groupby([key for key in SETTING if key != "horizon"], sort=False):
        shown = rows[rows["is_comparator"]].sort_values("horizon")
        steps = [f"{words.number(score(row))} at {row.horizon}" for row in shown.itertuples()]
        first = next(shown.itertuples())
        text = f"{names.setting(first._replace(horizon=0))}. By days ahead, {first.name} has {first.metric.upper()} "
        yield f"{text}{words.listed(steps)}. {_findings(rows, 'horizon', 'at')}"


def groups(results: Scores, by: str) -> Iterator[str]:
    """For each setting, the comparator's score in each group with the people behind it, and what else differs."""
    table = results.subgroups.assign(name=names.systems(results.subgroups)).query("by == @by")
    for _, rows in table.drop_duplicates([*CELL, "group"]).groupby(SETTING, sort=False):
        shown = list(rows[rows["is_comparator"]].itertuples())
        steps = [f"{words.number(score(r)) or 'undefined'} for {r.group} ({_people(r.n_participants)})" for r in shown]
        what = "earlier reports" if by == COLD_START else by
        text = f"{names.setting(shown[0])}. By {what}, {shown[0].name} has {shown[0].metric.upper()} "
        yield f"{text}{words.listed(steps)}. {_findings(rows, 'group', 'for')}"


def transfer(results: Scores) -> Iterator[str]:
    for training in {cases.target: cases.fitted_on for cases in results.run.cases if cases.fitted_on}.values():
        people, kind = training.table["participant"].nunique(), "simulated " if training.simulated else ""
        study = f"{len(training):,} {kind}reports of {training.target} by {_people(people)}"
        traits = (
            f", and the profile's {words.listed(list(training.profiles))}" if len(training.profiles.columns) else ""
        )
        yield (
            f"Every fitted system learned from another study alone: {study} ({results.run.params.train_on}). "
            f"All systems see only the channels that both have: {words.some(list(training.channels))}{traits}."
        )


def agents(results: Scores) -> Iterator[str]:
    for _, rows in results.comparisons.query("n_agents == 2").groupby(SETTING, sort=False):
        firm = rows[rows["p_holm"] < ALPHA]
        leads = [f"{row.a} beats {row.b}, {with_p(row, 'difference', 'p_holm')}" for row in firm.itertuples()]
        found = (
            f"In {rows['metric'].iloc[0].upper()}, {words.some(leads)}"
            if leads
            else "No agent is shown to beat another"
        )
        yield f"{names.setting(next(rows.itertuples()))}. {found}, of {words.counted(len(rows), 'pair')}."


def plans(results: Scores) -> Iterator[str]:
    """For the first setting."""
    table = results.plan()
    table = table[(table.groupby(SETTING, sort=False).ngroup() == 0) & table["cases_each"].isin(_PLANNED_CASES)]
    for _, rows in table.groupby("name", sort=False):
        first = next(rows.itertuples())
        sizes = [
            f"{row.people:,} people with {words.counted(row.cases_each, 'case')} each" for row in rows.itertuples()
        ]
        gain = f"a gain of {words.number(first.gain)} in {first.metric.upper()} for {first.name} over {first.against}"
        yield f"To detect {gain} takes about {words.listed(sizes, 'or')}."


def score(row: Any) -> float:
    return float(getattr(row, row.metric))


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def _findings(rows: pd.DataFrame, key: str, preposition: str) -> str:
    """Where, among the values of ``key``, the sensors help and a system beats the comparator."""

    def where(own: pd.DataFrame) -> str:
        return f"{preposition} {words.listed(list(map(str, own[key].unique())))}"

    rivals = rows[~rows["is_comparator"] & ~rows["variant"].isin(CONTROLS)]
    beaten = [f"{name} {where(own)}" for name, own in rivals.query("verdict == 'better'").groupby("name", sort=False)]
    found = [f"It is beaten by {words.listed(beaten)}." if beaten else "No system is shown to beat it."]
    if len(helped := rows[sensors_help(rows)]):
        found.append(f"A gain from the sensors survives correction {where(helped)}.")
    elif rows["sensor_gain"].notna().any():
        found.append(f"No {key} by itself shows a gain from the sensors.")
    return " ".join(found)

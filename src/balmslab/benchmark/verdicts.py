"""The leaderboard in plain sentences. Each claims only what survives Holm's correction, and gives the corrected p."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CONTROLS, NO_SENSORS, SETTING
from balmslab.benchmark.leaderboard import corrected
from balmslab.benchmark.panels import AUROC
from balmslab.display import words
from balmslab.display.words import Verdict, Verdicts
from balmslab.stats.intervals import MIN_PEOPLE
from balmslab.stats.significance import ALPHA

Notes = Callable[[pd.DataFrame], Iterable[str]]


def verdicts(board: pd.DataFrame, notes: Notes = lambda rows: ()) -> Verdicts:
    """One verdict a setting. Each system is judged on all the cases that it ran on."""
    board = corrected(board).assign(name=names.systems(board))
    return Verdicts(_verdict(rows.drop_duplicates("name"), notes) for _, rows in board.groupby(SETTING, sort=False))


def _verdict(rows: pd.DataFrame, notes: Notes) -> Verdict:
    first = next(rows.query("is_comparator").itertuples())
    people, score = words.counted(first.n_participants, "participant"), words.number(getattr(first, first.metric))
    comparator = f"The comparator is {first.system}, with {first.metric.upper()} {score or 'undefined'}"
    comparator += f" on {first.n:,} cases of {people}."
    if first.metric == AUROC:
        comparator += " The target is binary, so each lift and gain is one of AUROC."
    elif pd.notna(first.mae_best):
        comparator += (
            f" The simulator's oracle, the best that any system could expect, has {words.number(first.mae_best)}."
        )
    if first.verdict != "comparator":
        comparator += f" Against {first.lift_against}, its own lift is {with_p(first, 'lift')}."
    plain = rows[~rows["variant"].isin(CONTROLS)]
    findings = [*_standings(plain.query("not is_comparator"), first), *_collapses(plain), *_controls(rows)]
    return Verdict(names.setting(first), comparator, findings + [("note", note) for note in notes(rows)])


def _standings(rows: pd.DataFrame, comparator: Any) -> Iterator[tuple[str, str]]:
    def gain(row: Any) -> str:
        against = "" if row.lift_against == comparator.system else f" against {row.lift_against}"
        fewer = f" on {row.n:,} cases" if row.n < comparator.n else ""
        return f"{row.name}, lift {with_p(row, 'lift')}{against}{fewer}"

    def undecided(row: Any) -> str:
        if row.interval_note:
            return f"{gain(row)} ({row.interval_note})"
        if row.lift_low > 0:
            return f"{gain(row)}, a lead that luck could explain among {row.n_compared} comparisons"
        return f"{gain(row)}, where only a difference of {words.number(row.detectable_lift)} or more would have shown"

    def failing(row: Any) -> str:
        return f"{row.name}, {row.n_failed:,} of {row.n:,}"

    wordings = {
        "better": (f"Better than {comparator.system}", gain),
        "no better": ("No better", gain),
        "worse": ("Worse", gain),
        "too few cases": ("Too few cases to say", undecided),
        "unranked": ("Not ranked, because over 5% of predictions failed", failing),
    }
    if not (rows["verdict"] == "better").any():
        yield "no better", f"No system is shown to beat {comparator.system}."
    for role, own in (("agent", rows[rows["backbone"] != ""]), ("baseline", rows[rows["backbone"] == ""])):
        for row in own.itertuples():
            if row.verdict in wordings:
                opening, describe = wordings[row.verdict]
                yield row.verdict, f"{opening}: the {role} {describe(row)}."


def with_p(row: Any, name: str, p: str = "") -> str:
    """A difference with its interval and its corrected p-value, where it has them."""
    text, value = words.interval(row, name, signed=True) or "undefined", getattr(row, p or f"{name}_p_holm")
    if pd.isna(value):
        return text
    return f"{text.removesuffix(')')}; corrected {p_value(value)})"


def p_value(p: float) -> str:
    """One that is significant is never rounded up to 0.050."""
    return "p < 0.001" if p < 0.001 else f"p = {min(p, ALPHA - 0.001) if p < ALPHA else p:.3f}"


def sensors_help(rows: pd.DataFrame) -> pd.Series:
    return (rows["sensor_gain_p_holm"] < ALPHA) & (rows["sensor_gain"] > 0)


def _collapses(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    collapsed = rows[rows["mode_collapse"] & (rows["backbone"] != "")]
    if shares := [f"{row.name} ({row.mode_rate:.0%})" for row in collapsed.itertuples()]:
        yield "collapse", f"Mode collapse, one answer for most cases and no lift: {words.listed(shares)}."


def _controls(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    controlled = rows["system"].isin(rows["system"][rows["variant"] == NO_SENSORS]) & (rows["variant"] == "")
    for row in rows[controlled].itertuples():
        if pd.isna(row.sensor_gain):
            why = "with every reading missing it fails" if pd.notna(row.lift) else "the labels do not vary"
            yield "note", f"There is no test of whether the sensors help {row.name}: {why}."
            continue
        does = (
            ("help" if row.sensor_gain > 0 else "harm") if row.sensor_gain_p_holm < ALPHA else "are not shown to help"
        )
        gain = with_p(row, "sensor_gain")
        if row.n_participants < MIN_PEOPLE:
            gain += f", and a test needs {MIN_PEOPLE} participants"
        yield "note", f"The sensors {does} {row.name}: its gain over the same model without them is {gain}."
    variants = rows[rows["backbone"] != ""].dropna(subset="changed_rate")
    if changes := [f"{row.name} {row.changed_rate:.0%}" for row in variants.itertuples()]:
        yield "note", f"Answers that differ from the plain agent's: {'; '.join(changes)}."

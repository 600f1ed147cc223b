"""The leaderboard in plain sentences."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from balmslab.benchmark import names
from balmslab.benchmark.grid import CONTROLS, SETTING
from balmslab.display import words
from balmslab.display.words import Verdict, Verdicts

Notes = Callable[[pd.DataFrame], Iterable[str]]


def verdicts(board: pd.DataFrame, notes: Notes = lambda rows: ()) -> Verdicts:
    """One verdict a setting. Each system is judged on all the cases that it ran on."""
    board = board.assign(name=names.systems(board))
    return Verdicts(_verdict(rows.drop_duplicates("name"), notes) for _, rows in board.groupby(SETTING, sort=False))


def _verdict(rows: pd.DataFrame, notes: Notes) -> Verdict:
    first = next(rows.query("is_comparator").itertuples())
    people = words.counted(first.n_participants, "participant")
    comparator = (
        f"The comparator is {first.system}, with MAE {words.number(first.mae)} on {first.n:,} cases of {people}."
    )
    if pd.notna(first.mae_best):
        comparator += (
            f" The simulator's oracle, the best that any system could expect, has {words.number(first.mae_best)}."
        )
    if first.verdict != "comparator":
        comparator += f" Against {first.lift_against}, its own lift is {words.interval(first, 'lift', signed=True)}."
    plain = rows[~rows["variant"].isin(CONTROLS)]
    rivals = plain.query("not is_comparator")
    findings = [*_standings(rivals, first), *_corrections(rivals), *_collapses(plain), *_controls(rows)]
    return Verdict(names.setting(first), comparator, findings + [("note", note) for note in notes(rows)])


def _standings(rows: pd.DataFrame, comparator: Any) -> Iterator[tuple[str, str]]:
    def gain(row: Any) -> str:
        against = "" if row.lift_against == comparator.system else f" against {row.lift_against}"
        fewer = f" on {row.n:,} cases" if row.n < comparator.n else ""
        return f"{row.name}, lift {words.interval(row, 'lift', signed=True)}{against}{fewer}"

    def undecided(row: Any) -> str:
        if row.interval_note:
            return f"{gain(row)} ({row.interval_note})"
        return f"{gain(row)}, where only a difference of {words.number(row.detectable_lift)} or more would have shown"

    def failing(row: Any) -> str:
        return f"{row.name}, {row.n_failed:,} of {row.n:,}"

    if not (rows["verdict"] == "better").any():
        yield "no better", f"No system is shown to beat {comparator.system}."
    for kind, opening, describe in [
        ("better", f"Better than {comparator.system}", gain),
        ("no better", "No better", gain),
        ("worse", "Worse", gain),
        ("too few cases", "Too few cases to say", undecided),
        ("unranked", "Not ranked, because over 5% of predictions failed", failing),
    ]:
        if described := [describe(row) for row in rows[rows["verdict"] == kind].itertuples()]:
            yield kind, f"{opening}: {'; '.join(described)}."


def _corrections(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Among many systems, one may look better by luck. Its verdict stays: what else is listed must not move it."""
    better = rows.query("verdict == 'better' and n_compared > 1")
    for kind, outcome, own in [
        ("better", "the lead holds for", better.query("lift_p_holm < 0.05")),
        ("too few cases", "luck could explain the lead of", better.query("lift_p_holm >= 0.05")),
    ]:
        if leaders := [f"{row.name} ({p_value(row.lift_p_holm)})" for row in own.itertuples()]:
            compared = f"the run's {own['n_compared'].iloc[0]} comparisons"
            yield kind, f"Corrected for {compared} (Holm), {outcome} {words.listed(leaders)}."


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _collapses(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    if shares := [f"{row.name} ({row.mode_rate:.0%})" for row in rows[rows["mode_collapse"]].itertuples()]:
        yield "collapse", f"Mode collapse, one answer for most cases and no lift: {words.listed(shares)}."


def _controls(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for row in rows.dropna(subset="sensor_gain").itertuples():
        does = "help" if row.sensor_gain_low > 0 else "harm" if row.sensor_gain_high < 0 else "are not shown to help"
        gain = words.interval(row, "sensor_gain", signed=True)
        yield "note", f"The sensors {does} {row.name}: its gain over the same model without them is {gain}."
    variants = rows[rows["backbone"] != ""].dropna(subset="changed_rate")
    if changes := [f"{row.name} {row.changed_rate:.0%}" for row in variants.itertuples()]:
        yield "note", f"Answers that differ from the plain agent's: {'; '.join(changes)}."

"""The part of a run's results that may be shared. An export is made from this alone, and so cannot show more."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from balmslab.benchmark.grid import CELL, SETTING
from balmslab.benchmark.subgroups import COLD_START, range_ranks
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.judges.summary import Judging, judging

SMALLEST_GROUP = 5


@dataclass(frozen=True)
class Study:
    """What the figures and the first screen ask of a run, and what the methods say of its data."""

    simulated: bool
    scales: dict[str, Scale]
    target: str
    params: Any
    channels: dict[str, list[str]]  # of each set
    traits: list[str]
    citation: str


@dataclass(frozen=True)
class AuditTables:
    fault_rates: pd.DataFrame
    trace_summary: pd.DataFrame

    def rates(self) -> pd.DataFrame:
        return self.fault_rates


@dataclass(frozen=True)
class Aggregates:
    """Stands in for ``Results``. Each row is of five people or more, and keeps the correction of the whole run."""

    run: Study
    leaderboard: pd.DataFrame
    subgroups: pd.DataFrame
    comparisons: pd.DataFrame
    audit: AuditTables
    judging: Judging | None
    withheld: int  # rows

    @property
    def standings(self) -> pd.DataFrame:
        return self.leaderboard


def aggregates_of(results: Any) -> Aggregates:
    """Raises a ``UserError`` for a study of under five people, which has nothing that could be shared."""
    run, audit = results.run, results.audit
    board, groups = (
        _large(results.standings),
        _large_groups(results.subgroups, range_ranks(run.cube, run.params.subgroups)),
    )
    if board.empty:
        raise UserError(
            f"An export shows no group of under {SMALLEST_GROUP} people, and this study has "
            f"{results.leaderboard['n_participants'].max()}. Its own report.html and leaderboard.csv have the results."
        )
    people = audit.predictions.groupby("name")["participant"].nunique()
    named, rates, traces = people.index[people >= SMALLEST_GROUP], audit.rates(), audit.trace_summary
    study = Study(
        simulated=run.simulated,
        scales=run.scales,
        target=board["target"].iloc[0],
        params=run.params,
        channels={cases.setting.channels: list(cases.channels) for cases in run.cases},
        traits=list(map(str, run.cases[0].profiles)),
        citation=run.cube.tree.attrs.get("citation", ""),
    )
    return Aggregates(
        run=study,
        leaderboard=board,
        subgroups=groups,
        comparisons=_large(results.comparisons),
        audit=AuditTables(rates[rates["name"].isin(named)], traces[traces.index.isin(named)]),
        judging=judging(_of_cells(results.judgements, board), audit.claims),
        withheld=len(results.leaderboard) + len(results.subgroups) - len(board) - len(groups),
    )


def _large(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["n_participants"] >= SMALLEST_GROUP].reset_index(drop=True)


def _large_groups(table: pd.DataFrame, renamed: dict[str, dict[str, str]]) -> pd.DataFrame:
    kept = []
    for (*_, by), rows in table.groupby([*SETTING, "samples", "by"], sort=False):
        people = rows.groupby("group", sort=False)["n_participants"].max()
        shown = rows[~rows["group"].isin(_withheld(people, overlapping=by == COLD_START))]
        kept.append(shown.assign(group=shown["group"].replace(renamed.get(by, {}))))
    return pd.concat(kept, ignore_index=True)


def _withheld(people: pd.Series, *, overlapping: bool) -> pd.Index:
    """The small groups, and the next smallest for as long as the whole less the rest would give away a small one."""
    people = people.sort_values(kind="stable")
    together = people if overlapping else people.cumsum()
    small = int((people < SMALLEST_GROUP).sum())
    return people.index[: small and max(small, int((together < SMALLEST_GROUP).sum()) + 1)]


def _of_cells(judgements: pd.DataFrame, board: pd.DataFrame) -> pd.DataFrame:
    if judgements.empty:
        return judgements
    shown = judgements.set_index(CELL).index.isin(board.set_index(CELL).index)
    return judgements[shown | (judgements["planted"] != "")]

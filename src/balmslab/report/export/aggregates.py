"""The part of a run's results that may be shared. An export is made from this alone, and so cannot show more."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from balmslab.benchmark.grid import CELL
from balmslab.benchmark.subgroups import range_ranks
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.judges.summary import Judging, judging
from balmslab.report.export.disclosure import SMALLEST_GROUP, Disclosure, ModelNames, large_groups


@dataclass(frozen=True)
class Study:
    """What the figures and the first screen ask of a run, and what the methods say of its data."""

    simulated: bool
    scales: dict[str, Scale]
    target: str
    params: Any
    sizes: dict[str, tuple[int, int]]  # each target's cases and people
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
    model_names: ModelNames

    @property
    def standings(self) -> pd.DataFrame:
        return self.leaderboard


def aggregates_of(results: Any) -> Aggregates:
    """Raises a ``UserError`` for a study of under five people, which has nothing that could be shared."""
    run, audit, whole = results.run, results.audit, results.standings
    allowed, named = Disclosure(results), ModelNames(run.params.record())
    board = allowed.rows(whole)
    if board.empty:
        raise UserError(
            f"An export shows no group of under {SMALLEST_GROUP} people, and this study has "
            f"{whole['n_participants'].max()}. Its own report.html and leaderboard.csv have the results."
        )
    groups = large_groups(allowed.rows(results.subgroups), range_ranks(run.cube, run.params.subgroups))
    systems = audit.predictions.drop_duplicates(CELL).merge(board[CELL])["name"]
    rates, traces = audit.rates(), audit.trace_summary.reset_index(names="name")
    rates, traces = (named.table(each[each["name"].isin(systems)]) for each in (rates, traces))
    scales = {target: scale for target, scale in run.scales.items() if target in set(board["target"])}
    sizes = whole.groupby("target")[["n", "n_participants"]].max()
    study = Study(
        simulated=run.simulated,
        scales=scales,
        target=next(iter(scales)),
        params=run.params,
        sizes={target: tuple(sizes.loc[target]) for target in scales},
        channels={cases.setting.channels: list(cases.channels) for cases in run.cases},
        traits=list(map(str, run.cases[0].profiles)),
        citation=run.cube.tree.attrs.get("citation", ""),
    )
    return Aggregates(
        run=study,
        leaderboard=named.table(board),
        subgroups=named.table(groups),
        comparisons=named.table(allowed.pairs(results.comparisons, whole)),
        audit=AuditTables(rates, traces.set_index("name")),
        judging=judging(named.table(_of_cells(results.judgements, board)), named.table(audit.claims)),
        withheld=len(whole) + len(results.subgroups) - len(board) - len(groups),
        model_names=named,
    )


def _of_cells(judgements: pd.DataFrame, board: pd.DataFrame) -> pd.DataFrame:
    if judgements.empty:
        return judgements
    shown = judgements.set_index(CELL).index.isin(board.set_index(CELL).index)
    return judgements[shown | (judgements["planted"] != "")]

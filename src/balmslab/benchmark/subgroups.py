"""The leaderboard again for groups of cases: by how many reports came before, and by traits."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from balmslab.benchmark.leaderboard import Metrics, corrected, ranked
from balmslab.benchmark.panels import Panel
from balmslab.cases.cutting import Cases
from balmslab.data.cube import Cube
from balmslab.data.raw.cells import key
from balmslab.errors import UserError, unknown

COLD_START = "earlier_reports"
_EARLIER = {"0": 0, "1-2": 2, "3-6": 6, "7-13": 13, "14+": np.inf}  # each group's most
_MOST_NUMBERS, _MOST_WORDS = 6, 20
_UNKNOWN = "unknown"


def subgroups(
    panels: Iterable[Panel], all_cases: list[Cases], traits: dict[str, pd.Series], own_metrics: Metrics
) -> pd.DataFrame:
    """``by``, ``group`` and the leaderboard's columns. Holm's families span the groups of one trait in one panel."""
    cases_of, tables = {cases.setting: cases for cases in all_cases}, []
    for panel in panels:
        for by, groups in _groupings(panel, cases_of[panel.setting], traits):
            rows = [
                ranked(panel.subset(np.flatnonzero(groups == group)), own_metrics).assign(by=by, group=group)
                for group in groups.remove_unused_categories().categories
            ]
            tables.append(corrected(pd.concat(rows, ignore_index=True), within=["group"]))
    return pd.concat(tables, ignore_index=True)


def trait_groups(cube: Cube, names: Sequence[str]) -> dict[str, pd.Series]:
    """For each trait, each participant's group. One with over six different numbers is cut into thirds of people."""
    found = {}
    for name, values in _traits(cube, names):
        if pd.api.types.is_numeric_dtype(values):
            values = _ranges(values)
        elif values.nunique() > _MOST_WORDS:
            raise UserError(f"{name} has {values.nunique()} different values, and `subgroups` takes {_MOST_WORDS}.")
        groups = values.astype("category")
        found[name] = groups.cat.add_categories([] if _UNKNOWN in groups.cat.categories else _UNKNOWN).fillna(_UNKNOWN)
    return found


def range_ranks(cube: Cube, names: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each trait that is cut into thirds, words for its ranges, whose ends are each one person's own value."""
    ranks = {1: ["all"], 2: ["lower", "higher"], 3: ["lowest", "middle", "highest"]}
    ranges = {
        name: _ranges(values).cat.categories
        for name, values in _traits(cube, names)
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > _MOST_NUMBERS
    }
    return {name: dict(zip(groups, ranks[len(groups)], strict=True)) for name, groups in ranges.items()}


def _traits(cube: Cube, names: Sequence[str]) -> Iterator[tuple[str, pd.Series]]:
    table = cube.participants.reset_coords().to_dataframe()
    for name in (name for name in names if name != COLD_START):
        if not (stored := next((each for each in table if key(each) == key(name)), None)):
            raise unknown("profile column in `subgroups`", name, table)
        yield name, table[stored].replace("", np.nan)


def _ranges(values: pd.Series) -> pd.Series:
    parts = values if values.nunique() <= _MOST_NUMBERS else pd.qcut(values, 3, labels=False, duplicates="drop")
    ends = values.groupby(parts).agg(["min", "max"])
    names = {part: f"{low:g}" if low == high else f"{low:g} to {high:g}" for part, low, high in ends.itertuples()}
    return parts.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))


def _groupings(panel: Panel, cases: Cases, traits: dict[str, pd.Series]) -> Iterator[tuple[str, pd.Categorical]]:
    counts = cases.earlier_reports[pd.Index(cases.table["case"]).get_indexer(panel.cases.index)]
    yield COLD_START, pd.cut(counts, [-1, *_EARLIER.values()], labels=list(_EARLIER))
    for name, groups in traits.items():
        yield name, groups.reindex(panel.cases["participant"]).array

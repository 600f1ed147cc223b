"""Pairing two runs' scores, case by case, where they mean the same."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from balmslab.audit.feature import FAULT_RATE
from balmslab.benchmark import names
from balmslab.benchmark.grid import CELL, SETTING
from balmslab.display.words import differing, from_to, some
from balmslab.judges.feature import judge_role
from balmslab.reproducibility.changes import Change
from balmslab.reproducibility.observations import KEY, named, title
from balmslab.stats.intervals import ratio_gap
from balmslab.stats.significance import holm
from balmslab.study.manifest import Manifest

SYSTEM = [part for part in CELL if part != "replicate"]
_COLUMNS = [
    "name", *SYSTEM, "judge", "metric", "n", "n_participants", "a", "b", "difference", "difference_low",
    "difference_high", "p", "flipped", "interval_note", "touched_by",
]  # fmt: skip

Swaps = dict[str, tuple[Any, Any]]


def refusals(a: Manifest, b: Manifest, in_a: set[str], in_b: set[str]) -> dict[str, str]:
    """Why each metric that was scored, and that a reader might equate with one of the other run's, must not be."""
    found = {}
    for metric, before in ((metric, own) for metric, own in a.metrics.items() if metric in in_a):
        if metric in in_b:
            if before != (after := b.metrics[metric]):
                found[metric] = _why(metric, before, after)
        elif metric not in b.metrics and "construct" in before:
            kin = [
                m for m, own in b.metrics.items() if own.get("construct") == before["construct"] and m in in_b - in_a
            ]
            if kin:
                found[metric] = f"B measures {before['construct']} by another definition, in {some(kin)}"
    return found


def _why(metric: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    if metric == FAULT_RATE:
        return "the claim checker's code differs. Replay both runs with one version of balmslab"
    keys = [key for key in differing(before, after) if key != "sha256"]
    parts = (
        f"its {key} {'are' if key[-1] == 's' else 'is'} {from_to(before.get(key), after.get(key))}" for key in keys
    )
    return "; ".join(parts) or "its definition differs"


def swaps(a: pd.DataFrame, b: pd.DataFrame) -> Swaps:
    """The parts of a cell that have one value in A and another in B. Rows are paired across these."""
    found = {}
    for part in (*SYSTEM, "judge"):
        before, after = (rows.loc[_applies(rows, part), part].unique().tolist() for rows in (a, b))
        if len(before) == len(after) == 1 and before != after:
            found[part] = before[0], after[0]
    return found


def _applies(rows: pd.DataFrame, part: str) -> pd.Series:
    if part in SETTING:
        return pd.Series(True, rows.index)
    return rows["judge" if part == "judge" else "backbone"] != ""


def as_in_a(rows: pd.DataFrame, across: Swaps) -> pd.DataFrame:
    return rows.assign(**{part: rows[part].mask(_applies(rows, part), old) for part, (old, _) in across.items()})


def paired(a: pd.DataFrame, b: pd.DataFrame, across: Swaps) -> pd.DataFrame:
    """The observations that both runs have, under A's cells, with figures suffixed ``_a`` and ``_b``."""
    pairs = a.merge(as_in_a(b, across), on=KEY, suffixes=("_a", "_b"))
    return pairs.assign(name=named(pairs, {"replicate": 0}))


def differences(pairs: pd.DataFrame, changes: list[Change], across: Swaps) -> pd.DataFrame:
    """One row for each system and metric, its replicates pooled. A difference is B less A."""
    table = pd.DataFrame(_differences(pairs, changes, across), columns=_COLUMNS)
    family = table["metric"].where(table["judge"] == "", "judged")
    table.insert(table.columns.get_loc("p") + 1, "p_holm", table.groupby(family)["p"].transform(holm))
    return table


def _differences(pairs: pd.DataFrame, changes: list[Change], across: Swaps) -> Iterator[dict[str, Any]]:
    for _, rows in pairs.groupby(["metric", "judge", *SYSTEM], sort=False):
        totals, counts = ((rows[f"{part}_a"], rows[f"{part}_b"]) for part in ("total", "count"))
        if not any(count.any() for count in counts):
            continue
        gap, first = ratio_gap(totals, rows["participant"], counts, rows["replicate"]), rows.iloc[0]
        a, b = (
            total.sum() / count.sum() if count.any() else np.nan for total, count in zip(totals, counts, strict=True)
        )
        yield first[["name", *SYSTEM, "judge", "metric"]].to_dict() | {
            "n": rows["case"].nunique(),
            "n_participants": rows["participant"].nunique(),
            "a": a,
            "b": b,
            "difference": gap.value,
            "difference_low": gap.low,
            "difference_high": gap.high,
            "p": gap.p,
            "flipped": np.nan if first["metric"] == FAULT_RATE else (rows["answer_a"] != rows["answer_b"]).mean(),
            "interval_note": gap.withheld,
            "touched_by": ", ".join(_touching(rows.head(1), changes, across)),
        }


def _touching(row: pd.DataFrame, changes: list[Change], across: Swaps) -> list[str]:
    """The kinds of change that could have moved this row's score."""
    own = row.iloc[0]
    parts = {own["system"], own["backbone"], names.agents(row).iloc[0]}
    parts |= {judge_role(own["judge"]), own["metric"].partition(".")[0] + "."} if own["judge"] else set()
    kinds = [change.kind for change in changes if change.touches is None or parts.intersection(change.touches)]
    return list(dict.fromkeys([*kinds, *(part for part in across if _applies(row, part).all())]))


def titled(refused: dict[str, str]) -> list[str]:
    """One sentence a reason, since an edit to a tier's instructions is the same reason for all its metrics."""
    reasons = {why: [title(metric) for metric in refused if refused[metric] == why] for why in refused.values()}
    return [f"{some(metrics)}: {why}." for why, metrics in reasons.items()]

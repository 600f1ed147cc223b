"""The leaderboard: each cell scored against its track's comparator, on the same cases."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.baselines import comparator
from balmslab.benchmark.grid import CELL, CONTROLS, NO_SENSORS, SETTING
from balmslab.cases.setting import Setting
from balmslab.data.scale import Scale
from balmslab.display.tables import read_csv
from balmslab.errors import UserError
from balmslab.stats import metrics
from balmslab.stats.intervals import Estimate, jackknife
from balmslab.stats.significance import holm

MOST_FAILURES = 0.05
COLLAPSE = 0.75
_FEWEST_TO_COLLAPSE = 5
WORTHWHILE = 0.1  # a gain worth looking for, as a share of the comparator's MAE

_TEXT = ["system", "backbone", "inputs", "channels", "variant", "interval_note"]
_COUNTS = ["lookback", "replicate", "n", "n_failed", "n_participants", "n_fallback", "n_compared"]

Metrics = Mapping[str, Callable[..., float]]
Cells = dict[tuple[Any, ...], pd.DataFrame]


def leaderboard(predictions: pd.DataFrame, scale: Scale, own_metrics: Metrics | None = None) -> pd.DataFrame:
    """One row for each cell and sample set, best first within a setting. docs/scores.md explains the columns."""
    scored = [(key, samples, cells) for samples, cells in sample_sets(predictions) for key in cells]
    board = pd.DataFrame(
        dict(zip(CELL, key, strict=True)) | {"samples": samples} | _scores(key, cells, scale)
        for key, samples, cells in scored
    )
    table = board.groupby([*SETTING, "samples"], sort=False)
    rankable = (board["verdict"] != "unranked") & ~board["variant"].isin(CONTROLS)
    board["rank"] = board["mae"].round(9).where(rankable).groupby(table.ngroup()).rank(method="min").astype("Int64")
    # Each cell is tested once, on all the cases that it ran on, and the family is the whole run, settings and all.
    tested = board["lift_p"].where(rankable & ~board.duplicated(CELL))
    board["lift_p_holm"], board["n_compared"] = holm(tested), tested.count()
    for name, metric in (own_metrics or {}).items():
        if name in board:
            raise UserError(f"The leaderboard has a column {name} already. Give your metric another name.")
        board[name] = [metrics.measure(metric, cells[key], scale) for key, _, cells in scored]
    order = np.lexsort([board["mae"].round(9), ~rankable, table.ngroup()])
    return board.iloc[order].reset_index(drop=True)


def read_leaderboard(path: Path) -> pd.DataFrame:
    """leaderboard.csv, with the types that it had. A CSV does not tell 3.0 from 3."""
    board = read_csv(path, _TEXT)
    figures = board.select_dtypes("int").columns.difference([*_COUNTS, "shared_calls", "shared_tokens"])
    return board.astype(dict.fromkeys(figures, float) | {"rank": "Int64"})


def sample_sets(predictions: pd.DataFrame) -> Iterator[tuple[str, Cells]]:
    """For each setting and each set of cases that some cell ran on, every cell that covers that set, cut down to it."""
    scored = predictions.drop(columns=["trace", "rationale", *CELL]).set_index("case")
    scored["error"] = (scored["label"] - scored["prediction"]).abs()
    settings: dict[tuple[Any, ...], Cells] = {}
    for rows in sorted(predictions.groupby(CELL).indices.values(), key=lambda rows: rows[0]):
        cell = predictions.iloc[rows[:1]][CELL].to_dict("records")[0]
        settings.setdefault(tuple(cell[name] for name in SETTING), {})[tuple(cell.values())] = _taken(scored, rows)
    for cells in settings.values():
        for samples in ("all", "limited", "held_out"):
            ran = [cell.index[cell["samples"] == samples] for cell in cells.values()]
            if len(cases := ran[0].append(ran[1:]).unique()):
                found = {key: cell.index.get_indexer(cases) for key, cell in cells.items()}
                yield samples, {key: _taken(cells[key], rows) for key, rows in found.items() if rows.min() >= 0}


def _taken(table: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
    """Rows that lie together, as a cell's usually do, are not copied. A large study has millions."""
    return table.iloc[rows[0] : rows[-1] + 1] if (np.diff(rows) == 1).all() else table.iloc[rows]


def _scores(key: tuple[Any, ...], cells: Cells, scale: Scale) -> dict[str, Any]:
    cell, own = dict(zip(CELL, key, strict=True)), cells[key]

    def sibling(**changes: Any) -> pd.DataFrame | None:
        return cells.get(tuple((cell | changes).values()))

    def gain_over(other: pd.DataFrame | None) -> Estimate:
        return Estimate(np.nan) if other is None else jackknife(other["error"] - own["error"], own["participant"])

    against = comparator(cell["system"], Setting(cell["inputs"]).history)
    rival = cells[
        tuple((cell | {"system": against, "backbone": "", "cot": False, "variant": "", "replicate": 0}).values())
    ]
    mae, lift = jackknife(own["error"], own["participant"]), gain_over(rival)
    sensor_gain = gain_over(sibling(variant=NO_SENSORS) if not cell["variant"] else None)
    plain = sibling(variant="") if cell["variant"] else None
    answered = own[~own["failed"]]
    mode_rate = metrics.mode_rate(answered["prediction"].to_numpy(), scale)
    constant_by_design = cell["system"] in ("mean", "median") or cell["variant"] == NO_SENSORS
    collapsed = len(answered) >= _FEWEST_TO_COLLAPSE and mode_rate > COLLAPSE and not lift.low > 0
    return {
        "n": len(own),
        "n_failed": int(own["failed"].sum()),
        **mae.clipped(0).columns("mae"),
        "mae_answered": answered["error"].mean(),
        **lift.columns("lift"),
        "lift_against": against,
        "mode_rate": mode_rate,
        "tokens": own["tokens"].mean(),
        "seconds": own["seconds"].mean(),
        "verdict": _verdict(own, rival, lift, scale),
        "is_comparator": cell["system"] == comparator("", Setting(cell["inputs"]).history) and not cell["variant"],
        "mode_collapse": bool(collapsed and not constant_by_design),
        "detectable_lift": lift.detectable,
        "interval_note": "" if own is rival else lift.withheld or mae.withheld,
        "n_participants": own["participant"].nunique(),
        "n_fallback": int((own["fallback"] != "").sum()),
        "mae_best": (own["label"] - own["best"]).abs().mean(),
        **{name: metrics.measure(metric, own, scale) for name, metric in metrics.METRICS.items()},
        "rps": own["rps"].mean(),
        "coverage_80": own["label"].between(own["low80"], own["high80"]).where(own["rps"].notna()).mean(),
        **sensor_gain.columns("sensor_gain"),
        "changed_rate": np.nan if plain is None else (own["prediction"] != plain["prediction"]).mean(),
        **{name: own[name].sum() for name in ("shared_calls", "shared_tokens", "shared_seconds")},
        "lift_p": lift.p,
    }


def _verdict(own: pd.DataFrame, rival: pd.DataFrame, lift: Estimate, scale: Scale) -> str:
    """An interval that holds zero means "no better" only if it also rules out a worthwhile gain."""
    if own is rival:
        return "comparator"
    if own["failed"].mean() > MOST_FAILURES:
        return "unranked"
    if lift.low > 0:
        return "better"
    if lift.high < 0:
        return "worse"
    # With no difference in n cases there is no interval, and up to 3 in n might still differ (the rule of three).
    most = 3 * scale.step / len(own) if own["prediction"].equals(rival["prediction"]) else lift.high
    return "no better" if most < WORTHWHILE * rival["error"].mean() else "too few cases"

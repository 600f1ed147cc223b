"""The leaderboard: each cell scored against its track's comparator, on the same cases."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from balmslab.baselines import comparator
from balmslab.benchmark.grid import CELL, CONTROLS, NO_SENSORS
from balmslab.benchmark.panels import AUROC, Key, Panel, named
from balmslab.errors import UserError
from balmslab.stats import metrics
from balmslab.stats.intervals import Estimate
from balmslab.stats.significance import ALPHA, holm

MOST_FAILURES = 0.05
COLLAPSE = 0.75
_FEWEST_TO_COLLAPSE = 5
WORTHWHILE = 0.1  # a gain worth looking for, as a share of the comparator's error
_NO_FIGURE = Estimate(np.nan)

Metrics = Mapping[str, Callable[..., float]]


def leaderboard(panels: Iterable[Panel], own_metrics: Metrics) -> pd.DataFrame:
    """One row for each cell and sample set, best first within a panel. docs/scores.md explains the columns."""
    return corrected(pd.concat([ranked(panel, own_metrics) for panel in panels], ignore_index=True))


def ranked(panel: Panel, own_metrics: Metrics) -> pd.DataFrame:
    """A panel's rows, whose verdicts are yet to be ``corrected``."""
    rows = pd.DataFrame(named(key) | {"samples": panel.samples} | _scores(panel, key) for key in panel.cells)
    errors, rankable = pd.Series(map(panel.error, panel.cells)).round(9), ~rows["verdict"].isin(["unranked", ""])
    rows["rank"] = errors.where(rankable).rank(method="min").astype("Int64")
    for name, metric in own_metrics.items():
        if name in rows or name in ("lift_p_holm", "n_compared", "sensor_gain_p_holm"):
            raise UserError(f"The leaderboard has a column {name} already. Give your metric another name.")
        rows[name] = [metrics.measure(metric, own, panel.scale) for own in panel.cells.values()]
    return rows.iloc[np.lexsort([errors, ~rankable])]


def corrected(board: pd.DataFrame, within: Sequence[str] = ()) -> pd.DataFrame:
    """With Holm's correction in each family, and no verdict that does not survive it.

    The families are the agents, the baselines and the sensor tests, each over all settings and targets. A system's
    rows on fewer cases than it ran on are a family apart. ``within`` are the columns that further tell tables apart.
    """
    control, tested = board["variant"].isin(CONTROLS), ~board["verdict"].isin(["comparator", "unranked"])
    again = board["samples"].where(board.duplicated([*CELL, *within]), "")
    lifts = board["lift_p"][tested & ~control].fillna(1).groupby([board["backbone"] != "", again])
    gains = board["sensor_gain_p"][board["sensor_gain"].notna()].fillna(1).groupby(again)
    lift_p = lifts.transform(holm).reindex(board.index).where(board["lift_p"].notna())
    unproven = {"better": "too few cases", "worse": "no better"}
    return board.assign(
        verdict=board["verdict"].where(lift_p < ALPHA, board["verdict"].replace(unproven)).mask(control, ""),
        lift_p_holm=lift_p,
        n_compared=lifts.transform("size").reindex(board.index, fill_value=0),
        sensor_gain_p_holm=gains.transform(holm).reindex(board.index).where(board["sensor_gain_p"].notna()),
    )


def _scores(panel: Panel, key: Key) -> dict[str, Any]:
    cell, own, scale, rival = named(key), panel.cells[key], panel.scale, panel.rival(key)
    mae, lift = panel.mae(key).estimate, panel.gain(key, rival).estimate
    auroc = panel.score(key).estimate if panel.metric == AUROC else _NO_FIGURE
    plain = panel.sibling(key, variant="") if cell["variant"] else None
    labels, answers, failed, rps = (own[name].to_numpy() for name in ("label", "prediction", "failed", "rps"))
    mode_rate, sensor_gain = metrics.mode_rate(answers[~failed], scale), _sensor_gain(panel, key)
    covered = (own["low80"].to_numpy() <= labels) & (labels <= own["high80"].to_numpy())
    collapsed = (~failed).sum() >= _FEWEST_TO_COLLAPSE and mode_rate > COLLAPSE and not lift.low > 0
    return {
        "n": len(own),
        "n_failed": int(failed.sum()),
        **mae.clipped(0).columns("mae"),
        "mae_answered": np.nan if failed.all() else np.abs(labels - answers)[~failed].mean(),
        "metric": panel.metric,
        **lift.columns("lift"),
        "lift_against": named(rival)["system"],
        "mode_rate": mode_rate,
        "tokens": own["tokens"].mean(),
        "seconds": own["seconds"].mean(),
        "verdict": _verdict(panel, key, lift),
        "is_comparator": cell["system"] == comparator("", panel.setting.history) and not cell["variant"],
        "mode_collapse": bool(collapsed and cell["backbone"]),
        "detectable_lift": lift.detectable,
        "interval_note": "" if key == rival else lift.withheld or mae.withheld,
        "n_participants": int(panel.people.max()) + 1,
        "n_fallback": int((own["fallback"] != "").sum()),
        "mae_best": np.abs(labels - own["best"].to_numpy()).mean(),
        **{name: metrics.measure(metric, own, scale) for name, metric in metrics.METRICS.items()},
        **auroc.clipped(0, 1).columns(AUROC),
        "rps": rps.mean(),
        "coverage_80": np.nan if np.isnan(rps).any() else covered.mean(),
        **sensor_gain.columns("sensor_gain"),
        "sensor_gain_p": sensor_gain.p,
        "changed_rate": np.nan if plain is None else (answers != panel.cells[plain]["prediction"].to_numpy()).mean(),
        **{name: own[name].sum() for name in ("shared_calls", "shared_tokens", "shared_seconds")},
        "lift_p": lift.p,
    }


def _sensor_gain(panel: Panel, key: Key) -> Estimate:
    """A control that fails counts as the training median, which is no fair one where the track shows reports."""
    control = None if named(key)["variant"] else panel.sibling(key, variant=NO_SENSORS)
    if control is None or (_fails(panel, control) and panel.setting.inputs != "sensors"):
        return _NO_FIGURE
    return panel.gain(key, control).estimate


def _fails(panel: Panel, key: Key) -> bool:
    return bool(panel.cells[key]["failed"].mean() > MOST_FAILURES)


def _verdict(panel: Panel, key: Key, lift: Estimate) -> str:
    """An interval that holds zero means "no better" only if it also rules out a worthwhile gain."""
    own, rival = panel.cells[key], panel.rival(key)
    if key == rival:
        return "comparator"
    if named(key)["variant"] in CONTROLS:
        return ""
    if _fails(panel, key):
        return "unranked"
    if lift.low > 0:
        return "better"
    if lift.high < 0:
        return "worse"
    most = lift.high
    if np.abs(panel.gain(key, rival).parts).max() < 1e-12:
        # With no difference in n cases there is no interval, and up to 3 in n might still differ (the rule of three).
        rarer = own["label"].value_counts().min()
        most = 1.5 / rarer if panel.metric == AUROC else 3 * panel.scale.step / len(own)
    return "no better" if most < WORTHWHILE * panel.error(rival) else "too few cases"

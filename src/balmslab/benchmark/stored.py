"""Reading a finished run's tables, of this version of the folder or of version 1."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from balmslab.benchmark.panels import MAE
from balmslab.display.tables import read_csv
from balmslab.study.manifest import Manifest

_TEXT = ["system", "backbone", "target", "inputs", "channels", "variant", "interval_note", "verdict", "by", "group"]
_COUNTS = [
    "lookback", "horizon", "replicate", "n", "n_failed", "n_participants", "n_fallback", "n_compared", "shared_calls",
    "shared_tokens",
]  # fmt: skip


def read_scores(path: Path) -> pd.DataFrame:
    """The leaderboard, subgroups or comparisons, with the types that they had. A CSV does not tell 3.0 from 3."""
    table = read_csv(path, [*_TEXT, "a", "b"])
    types = dict.fromkeys(table.select_dtypes("int").columns.difference(_COUNTS), "float")
    return table.astype(types | ({"rank": "Int64"} if "rank" in table else {}))


def migrated(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """One of a run's tables, with the columns that version 1 lacked. No stored value changes."""
    if manifest.format_version > 1 or "inputs" not in table:
        return table
    table = table.assign(target=manifest.metrics[MAE]["target"], horizon=0)
    if "estimate" in table:
        table = table.assign(fold_offset=0.0)
    if "sensor_gain" in table:
        freedom, gain = table["n_participants"] - 1, table["sensor_gain"]
        t = gain.abs() * stdtrit(freedom, 0.975) / (table["sensor_gain_high"] - gain)
        unknown = dict.fromkeys(["auroc_low", "auroc_high", "sensor_gain_p_holm"], np.nan)
        table = table.assign(metric=MAE, sensor_gain_p=2 * stdtr(freedom, -t), **unknown)
    return table

"""The time and memory from a table of 2,000 sensor columns to its report. Exits with 1 over 2 GB.

python benchmarks/wide.py
"""

import resource
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from measuring import peak_gb

import balmslab

PEOPLE, DAYS, COLUMNS, MOST_GB = 30, 60, 1995, 2


def main():
    rng = np.random.default_rng(0)
    days = pd.MultiIndex.from_product([range(PEOPLE), pd.date_range("2024-01-01", periods=DAYS)])
    table = pd.DataFrame(rng.normal(size=(len(days), COLUMNS)).round(3), days).add_prefix("feature_")
    stress = (3 + 0.6 * table["feature_7"] + rng.normal(0, 0.6, len(days))).round().clip(1, 5).rename("stress")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "study").mkdir()
        for name, part in {"sensors": table, "diary": stress}.items():
            part.to_csv(folder / f"{name}.csv", index_label=["participant", "date"])
        del table
        keys = {"dataset": "table", "data": folder, "target": "stress", "scale": [1, 5], "inputs": "sensors+history"}
        start, run = perf_counter(), balmslab.Run(**keys, out=Path(scratch) / "run")
        run.ingest()
        print(balmslab.publish(run).verdicts)
    peak = peak_gb(resource.getrusage(resource.RUSAGE_SELF))
    print(f"{len(run.cube.channels):,} channels: {perf_counter() - start:.0f} s, {peak:.2f} GB")
    sys.exit(peak >= MOST_GB)


if __name__ == "__main__":
    main()

"""The personal model's error, with and without sensors and under both cutoffs. Exits with 1 if a target is missed.

python benchmarks/personal.py [--pmdata PATH] [--ssaqs PATH] [--seeds N]

A path is the dataset's folder, or a cube made from it. With neither, only the simulator is measured.
"""

import argparse
import sys
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from balmslab.baselines.personal import Personal
from balmslab.cases.batch import Rows
from balmslab.cases.cutting import Cases
from balmslab.cases.folds import folds
from balmslab.cases.protocols import select
from balmslab.cases.setting import Setting
from balmslab.data.readers import ingest
from balmslab.data.source import Source
from balmslab.stats.calibration import central_interval, ranked_probability_score
from balmslab.stats.intervals import jackknife

HISTORY, MOOD = "sensors+history", "sensors+history+mood"
# Data, track, the cutoff that a run of those data has by default, the figure, and its allowed range.
TARGETS = [
    ("pmdata", HISTORY, "end_of_day", "mae", 0, 0.388),
    ("pmdata", HISTORY, "end_of_day", "seconds", 0, 20),
    ("pmdata", MOOD, "end_of_day", "mae", 0, 0.36),
    ("ssaqs", HISTORY, "report_time", "mae", 0, 13.05),
    ("ssaqs", HISTORY, "report_time", "coverage", 0.75, 0.9),
    *((f"simulated {seed}", HISTORY, "report_time", "gap_closed", 0.8, np.inf) for seed in range(3)),
]


def score(model, cases):
    """Each case's absolute error, and the figures over all cases."""
    began, predictions = process_time(), {}
    for fold in folds(cases):
        model.fit(fold.training)
        predictions |= zip(fold.rows.tolist(), model.predict_batch(Rows(cases, fold.rows)), strict=True)
    seconds = process_time() - began
    ordered = [predictions[row] for row in range(len(cases))]
    labels, scale = cases.table["label"].to_numpy(), cases.scales[cases.target]
    distributions = [prediction.distribution for prediction in ordered]
    low, high = central_interval(distributions, scale)
    errors = np.abs([prediction.value for prediction in ordered] - labels)
    return errors, {
        "mae": errors.mean(),
        "rps": ranked_probability_score(distributions, labels, scale).mean(),
        "coverage": ((low <= labels) & (labels <= high)).mean(),
        "seconds": seconds,
    }


def measure(name, source, protocol="all", tracks=(HISTORY,)):
    cube = ingest(source)
    table = select(cube, "stress", protocol)
    oracle = (table["best"] - table["label"]).abs().mean()
    for track in tracks:
        for cutoff in ("report_time", "end_of_day"):
            cases = Cases(cube, table, "stress", Setting(track, cutoff))
            (errors, figures), (without, control) = score(Personal(), cases), score(Personal(sensors=False), cases)
            gain = jackknife(without - errors, table["participant"])
            yield {
                "data": name,
                "track": track,
                "cutoff": cutoff,
                "n": len(table),
                **figures,
                "mae_no_sensors": control["mae"],
                "rps_no_sensors": control["rps"],
                "gain": gain.value,
                "gain_low": gain.low,
                "gain_high": gain.high,
                "oracle": oracle,
                "gap_closed": gain.value / (control["mae"] - oracle),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmdata")
    parser.add_argument("--ssaqs")
    parser.add_argument("--seeds", type=int, default=3, choices=range(1, 101), metavar="N", help="simulated cohorts")
    arguments = parser.parse_args()
    paths = {name: path for name in ("pmdata", "ssaqs") if (path := getattr(arguments, name))}
    rows = []
    with threadpool_limits(1):
        for name, path in paths.items():
            source = Source(dataset="cube" if path.endswith(".nc") else name, data=path)
            rows += measure(name, source, "balms", (HISTORY, MOOD)) if name == "pmdata" else measure(name, source)
        for seed in range(arguments.seeds):
            rows += measure(f"simulated {seed}", Source(seed=seed))
    table = pd.DataFrame(rows).set_index(["data", "track", "cutoff"])
    print(table.round(4).to_string(na_rep=""))
    closed = table["gap_closed"].dropna().groupby("cutoff").agg(["mean", "min", "max"])
    print("\nShare of the gap to the oracle that the sensors close:", closed.round(3), sep="\n")
    missed = [
        f"{data}, {track}: {figure} is {value:.4f}, outside {low} to {high}."
        for data, track, cutoff, figure, low, high in TARGETS
        if (data, track, cutoff) in table.index and not low <= (value := table.loc[data, track, cutoff][figure]) <= high
    ]
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()

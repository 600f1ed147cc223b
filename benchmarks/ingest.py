"""Time and memory of ingestion at full size: ``python benchmarks/ingest.py [CASE]...``

Each case writes its files to a temporary folder, is ingested in a fresh process, imports included, and is deleted.
Exits with status 1 if a case misses its target.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import peak_gb

PMDATA = Path(__file__).parents[2] / "shared" / "data" / "pmdata"
INGEST = (
    "import json, sys; from balmslab.data.readers import ingest; from balmslab.data.source import Source;"
    "print(ingest(Source(**json.loads(sys.argv[1]))))"
)
ROWS, PEOPLE, DAYS = 100_000_000, 160, 26


def pmdata(folder):
    return {"dataset": "pmdata", "data": str(PMDATA)}


def table(folder, long=False):
    """1,000 people by 730 days, with eight sensors and two reports."""
    import numpy as np
    import pandas as pd

    rng, size = np.random.default_rng(0), 730_000
    days = [[f"{number:04d}" for number in range(1000)], pd.date_range("2022-01-01", periods=730).astype(str)]
    rows = pd.MultiIndex.from_product(days, names=["id", "date"]).to_frame(index=False)
    for name in ("steps", "calories", "sleep_minutes", "active_minutes"):
        rows[name] = rng.integers(0, 20_000 if name == "steps" else 600, size)
    for name in ("resting_hr", "hrv_rmssd", "screen_minutes", "skin_temp"):
        rows[name] = np.where(rng.random(size) < 0.1, np.nan, rng.normal(60, 8, size).round(4))
    rows = rows.assign(stress=rng.integers(1, 6, size), mood=rng.integers(1, 6, size))
    (rows.melt(["id", "date"]) if long else rows).to_csv(folder / "study.csv", index=False)
    return {"dataset": "table", "data": str(folder / "study.csv"), "target": "stress", "scale": [1, 5]}


def long_table(folder):
    return table(folder, long=True)


def apple_health(folder):
    """An export.xml of 2 GB: years of a watch's and a phone's records, every one of a kind that is read."""
    from datetime import datetime, timedelta

    kinds = [("HeartRate", "count/min", 70, "Watch")] * 2 + [("ActiveEnergyBurned", "kcal", 0.4, "Watch")] * 2
    kinds += [("StepCount", "count", 12, "Watch"), ("StepCount", "count", 10, "iPhone")]
    device = "&lt;&lt;HKDevice: 0x281c3d9f0&gt;, name:Apple Watch, manufacturer:Apple Inc., hardware:Watch6,2&gt;"
    first = now = datetime(2018, 1, 1)
    with (folder / "export.xml").open("w") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_US">\n')
        while file.tell() < 2 * 10**9:
            for at, (kind, unit, value, name) in enumerate(kinds):
                start, end = (now + timedelta(seconds=25 * at + later) for later in (0, 40))
                file.write(
                    f' <Record type="HKQuantityTypeIdentifier{kind}" sourceName="{name}" sourceVersion="9.5" '
                    f'device="{device}" unit="{unit}" creationDate="{end} -0700" startDate="{start} -0700" '
                    f'endDate="{end} -0700" value="{value}"/>\n'
                )
            now += timedelta(minutes=3)
        file.write("</HealthData>\n")
    days = (first + timedelta(days=day) for day in range((now - first).days))
    (folder / "diary.csv").write_text("date,stress\n" + "".join(f"{day:%Y-%m-%d},{1 + day.day % 5}\n" for day in days))
    return {"dataset": "table", "data": str(folder), "target": "stress", "scale": [1, 5]}


def stream(folder, sensor):
    """One DiversityOne sensor of 100 million rows in no order, from 160 people over 26 days."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    rng, start, size = np.random.default_rng(0), np.datetime64("2020-11-16", "ms"), ROWS // 50
    evenings = np.tile(start + np.arange(DAYS) * 86_400_000 + 22 * 3_600_000, PEOPLE)
    diary = {"userid": np.repeat(range(PEOPLE), DAYS), "instancetimestamp": evenings}
    pq.write_table(pa.table(diary | {"A7": rng.integers(1, 6, len(evenings))}), folder / "timediaries.parquet")
    (folder / f"{sensor}.parquet").mkdir()
    for part in range(50):
        elapsed = rng.integers(0, DAYS * 86_400_000, size)
        rows = {"userid": rng.integers(0, PEOPLE, size), "timestamp": start + elapsed}
        if sensor == "accelerometer":
            rows |= {axis: rng.normal(0, 3, size).astype(np.float32) for axis in "xyz"}
        else:
            rows["value"] = elapsed // 10_000 % 50_000
        pq.write_table(pa.table(rows), folder / f"{sensor}.parquet" / f"part.{part}.parquet")
    return {"dataset": "diversityone", "data": str(folder)}


def accelerometer(folder):
    return stream(folder, "accelerometer")


def stepcounter(folder):
    """The hardest stream, since it must be sorted. The real one has about a million rows."""
    return stream(folder, "stepcounter")


# Case: the most seconds and gigabytes that it may take.
TARGETS = {
    pmdata: (10, None),
    table: (30, 2),
    long_table: (30, 2),
    apple_health: (None, 1),
    accelerometer: (None, 2),
    stepcounter: (None, 2),
}


def measure(case):
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as writer:  # a child starts from its parent's peak memory, so this one stays small
            params = writer.submit(case, Path(folder)).result()
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, "-c", INGEST, json.dumps(params)])
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    peak = peak_gb(usage)
    seconds, gigabytes = TARGETS[case]
    met = status == 0 and wall <= (seconds or wall) and peak <= (gigabytes or peak)
    cpu = usage.ru_utime + usage.ru_stime
    print(
        f"{case.__name__}: {wall:.1f} s wall, {cpu:.1f} s CPU, {peak:.2f} GB: {'met' if met else 'MISSED'}", flush=True
    )
    return met


if __name__ == "__main__":
    cases = {case.__name__: case for case in TARGETS if case is not pmdata or PMDATA.exists()}
    if unknown := set(sys.argv[1:]) - set(cases):
        sys.exit(f"No case {', '.join(unknown)} here. Choose from: {', '.join(cases)}.")
    results = [measure(cases[name]) for name in sys.argv[1:] or cases]
    sys.exit(not all(results))

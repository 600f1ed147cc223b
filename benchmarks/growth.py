"""Each stage's time and memory on simulated studies of 1, 10 and 100 times PMData's size.

``python benchmarks/growth.py TIMES`` measures one size, in a process of its own, and prints JSON.
"""

import json
import resource
import shutil
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from time import perf_counter

import dspy
from measuring import Row, peak_gb, timed

import balmslab

SIZES = (1, 10, 100)
PEOPLE, DAYS, RATIONALES = 16, 130, 100  # about PMData's 1,747 reports
MOST_GB, MOST_MB = 2, 15
NOISE = 1.25  # how much faster than the data a time may seem to grow


class Reciter(dspy.Module):
    """Rationales for the audit to check, with no model. Some of their claims are false."""

    def forward(self, case):
        name, values = next(iter(case.recorded().items()), ("steps", [0]))
        text = f"On day 3 {name} was {values[-2]:.0f}. Sleep averaged 420 minutes, and steps fell over the last week."
        return dspy.Prediction(score=3, rationale=text)


def measure(times, folder):
    cube = balmslab.simulate(people=PEOPLE * times, days=DAYS)
    daily = cube.daily[list(cube.channels)].to_dataframe().reset_index()
    table = daily.merge(cube.reports.to_dataframe()[["participant", "date", "stress"]], how="left")
    table.to_csv(folder / "study.csv", index=False)
    del cube, daily, table
    keys = {"dataset": "table", "data": folder / "study.csv", "target": "stress", "scale": [1, 5]}
    keys |= {"inputs": "sensors+history", "agents": [Reciter], "limit": RATIONALES * times, "out": folder / "run"}
    run = balmslab.Run(**keys, backbones=[{"model": "openai/never-called", "api_base": "http://127.0.0.1:1"}])
    publish, stages = balmslab.publish, {}

    def cut_cases():
        (cases,) = run.cases
        return sum(len(cases[row].history.labels) for row in range(len(cases)))

    for name, stage in {
        "ingestion": run.ingest,
        "cases": cut_cases,
        "baselines": run.predict_baselines,
        "agent": run.predict_agents,
        "audit": run.audit,
        "report": lambda: publish(run),
    }.items():
        start = perf_counter()
        stage()
        stages[name] = perf_counter() - start, peak_gb(resource.getrusage(resource.RUSAGE_SELF))
    report = run.folder.path / "report.html"
    return {"cases": len(run.cases[0]), "stages": stages, "mb": report.stat().st_size / 1e6, "opens": _opening(report)}


def rows(*_):
    found = [json.loads(timed(sys.executable, __file__, times)[1]) for times in SIZES]

    def each(describe):
        return ", ".join(map(describe, found))

    yield Row(f"Growth to {', '.join(map(str, SIZES))} times: cases", each(lambda size: f"{size['cases']:,}"))
    for name in found[0]["stages"]:
        per_case = [size["stages"][name][0] / size["cases"] for size in found]
        seconds = each(lambda size, name=name: f"{size['stages'][name][0]:.1f} s")
        peaks = each(lambda size, name=name: f"{size['stages'][name][1]:.2f}")
        linear = all(later <= NOISE * earlier for earlier, later in pairwise(per_case))
        yield Row(name, f"{seconds}; peak so far {peaks} GB", target="no faster than the data", met=linear)
    peak = found[-1]["stages"]["report"][1]
    yield Row("memory at the largest size", f"{peak:.2f} GB", target=f"{MOST_GB} GB", met=peak < MOST_GB)
    pages = each(lambda size: f"{size['mb']:.1f} MB") + "; opens in " + each(lambda size: size["opens"])
    yield Row("report.html", pages, target=f"{MOST_MB} MB", met=all(size["mb"] < MOST_MB for size in found))


def _opening(report):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        return "(no Chromium)"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        start = perf_counter()
        page.goto(report.as_uri())
        return f"{perf_counter() - start:.1f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(int(sys.argv[1]), Path(scratch))))

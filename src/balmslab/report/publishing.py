"""A run's report, put together from its features' sections."""

from functools import partial
from typing import Any

from balmslab.benchmark.transfer import TRAINING_CUBE
from balmslab.display.page import report_files
from balmslab.judges.feature import Judged
from balmslab.study import publishing
from balmslab.study.params import to_yaml


def write(results: Judged) -> None:
    """Put the leaderboard, the table of each stage, the cube and the report in the run's folder."""
    run = results.run
    known = {"predictions": results.predictions, "trace_faults": results.audit.trace_faults}
    names = dict.fromkeys(stage.table for stage in run.stages())
    tables = {f"{name}.parquet": known[name] if name in known else run.table(name) for name in names}
    tables["leaderboard.csv"] = results.leaderboard
    tables |= {"subgroups.csv": results.subgroups, "comparisons.csv": results.comparisons}
    cubes = {"cube.nc": run.cube.save} | ({TRAINING_CUBE: run.training_study.cube.save} if run.training_study else {})
    publishing.publish(run, tables, partial(_render, results), cubes)


def _render(results: Judged, manifest: dict[str, Any]) -> dict[str, bytes]:
    from balmslab.report import overview

    run, title = results.run, overview.title(results.run)
    return report_files(
        title,
        [overview.section(results, title), *(each for feature in run.features for each in feature.sections(results))],
        manifest=manifest,
        params=to_yaml(manifest["params"]),
        citation=run.cube.tree.attrs.get("citation"),
        scripts=True,
    )

"""A run's report, put together from its features' sections."""

from functools import partial
from typing import Any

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
    publishing.publish(run, tables, partial(_render, results), {"cube.nc": run.cube.save})


def _render(results: Judged, manifest: dict[str, Any]) -> dict[str, bytes]:
    run = results.run
    return report_files(
        f"{run.target} on {run.cube.dataset}",
        [section for feature in run.features for section in feature.sections(results)],
        manifest=manifest,
        params=to_yaml(manifest["params"]),
        citation=run.cube.tree.attrs.get("citation"),
        scripts=True,
    )

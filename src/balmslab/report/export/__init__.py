"""What a paper or a co-author needs of a finished run, with no participant's data. docs/paper.md lists the files."""

import copy
from pathlib import Path
from typing import Any

from balmslab.audit import figures as audit_figures
from balmslab.benchmark.figures import experiments, questions, scores
from balmslab.benchmark.grid import SETTING
from balmslab.display import documents
from balmslab.display.documents import Table
from balmslab.display.page import Section, page
from balmslab.display.style import png, saved
from balmslab.display.tables import to_csv
from balmslab.report import overview
from balmslab.report.export import folder, methods, tables
from balmslab.report.export.aggregates import aggregates_of
from balmslab.report.export.disclosure import ModelNames
from balmslab.study.manifest import Manifest
from balmslab.support import plots as support_figures

_FIGURES = [  # those that need no more than ``Aggregates`` holds
    overview.overview,
    *experiments.FIGURES.values(),
    *(questions.FIGURES[name] for name in ("targets", "horizon", "cold_start", "subgroups", "comparisons")),
    audit_figures.fault_rates,
]


def write(results: Any, manifest: Manifest, out: Path) -> list[Path]:
    """Write the export of a loaded run, and return its files."""
    folder.check(out)
    files = _of_support(results, manifest) if manifest.study == "support" else _of_predictions(results, manifest)
    return folder.write(out, files)


def _of_predictions(results: Any, manifest: Manifest) -> dict[str, bytes]:
    known = aggregates_of(results)
    title = overview.title(known.run, overview.study_name(results.run, anonymous=True))
    text = methods.of_predictions(manifest, known)
    lead = overview.section(known, title)
    return _files(title, lead, list(tables.of_predictions(known)), _figures(known), text, manifest)


def _of_support(stored: Any, manifest: Manifest) -> dict[str, bytes]:
    named = ModelNames(manifest.params)
    study = copy.copy(stored.study)
    study.table, study.writers = (
        lambda name: named.table(stored.study.table(name)),
        list(map(named.text, study.writers)),
    )
    results = type(stored)(study)
    results.leaderboard = named.table(stored.leaderboard)
    lead = Section("support/header.html", {"results": results}, place="lead")
    figures = {name: draw(results) for name, draw in support_figures.FIGURES.items()}
    text = methods.of_support(manifest, named)
    return _files("Support replies", lead, list(tables.of_support(results)), figures, text, manifest)


def _figures(known: Any) -> dict[str, Any]:
    settings = range(known.leaderboard.groupby(SETTING).ngroups)
    errors = {f"mae_{setting + 1}": scores.mae(known, setting) for setting in settings}
    return errors | {draw.__name__: draw(known) for draw in _FIGURES}


def _files(
    title: str,
    lead: Section,
    found: list[Table],
    figures: dict[str, Any],
    text: dict[str, list[str]],
    manifest: Manifest,
) -> dict[str, bytes]:
    drawn = {name: figure for name, figure in figures.items() if figure is not None}
    pictures = {name: png(figure) for name, figure in drawn.items() if name not in lead.figures}
    body = Section("report/export/section.html", {"tables": found, "methods": text}, pictures)
    return {
        "report.html": page(title, [lead, body], manifest=manifest.model_dump(include={"versions", "created"})),
        "methods.md": documents.markdown(f"Methods: {title}", text).encode(),
        "tables.tex": documents.latex_document(found).encode(),
        "tables.docx": documents.word(found),
        **{f"tables/{table.name}.tex": documents.latex(table).encode() for table in found},
        **{f"tables/{table.name}.csv": to_csv(table.data).encode() for table in found},
        **{f"figures/{name}.{kind}": saved(figure, kind) for name, figure in drawn.items() for kind in ("svg", "pdf")},
    }

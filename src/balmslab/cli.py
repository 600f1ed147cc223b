"""The command line. Each command imports what it needs, so that ``--help`` is instant."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from balmslab.errors import UserError

if TYPE_CHECKING:
    from balmslab.api import Run

app = typer.Typer(
    help="Does an LLM agent that reads wearable data predict wellbeing better than an honest baseline?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ParamsFile = Annotated[str | None, typer.Argument(metavar="[PARAMS]", help="A params file; the quickstart by default.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key. The value is YAML.")
]


@app.command()
def run(
    params: ParamsFile = None,
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print calls, tokens and price; call nothing.")] = False,
    replay: Annotated[bool, typer.Option("--replay", help="Take every reply from the journal.")] = False,
) -> None:
    """Run the notebooks, and print the leaderboard. With --replay, PARAMS may be a finished run's folder."""
    if replay and params and (Path(params) / "manifest.json").is_file():
        if out and out.resolve() != Path(params).resolve():
            raise UserError(f"A run's folder is replayed in place. To keep {params} as it is, replay a copy of it.")
        params, out = str(Path(params) / "params.yaml"), Path(params)
    flags = ({"out": out.absolute()} if out else {}) | ({"replay": True} if replay else {})
    experiment = _experiment(params, overrides, **flags)
    from balmslab.report import terminal
    from balmslab.study import pipeline
    from balmslab.study.params import PIPELINE

    if dry_run:
        print(terminal.estimate(experiment.estimate()))
        return
    try:
        pipeline.execute(experiment)
    except pipeline.NotebookFailed as error:
        print(f"error: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    if PIPELINE[-1] in experiment.params.notebooks:  # a study's own notebook prints its own results
        print(terminal.finished(experiment.folder.path))


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder of a finished run.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier export's.")],
) -> None:
    """Write tables, figures, methods and a report for a paper, with no participant's data."""
    from balmslab import api

    print(f"Wrote {len(api.export(folder, out))} files. Start with {out / 'report.html'}")


@app.command()
def ingest(
    out: Annotated[Path, typer.Option(metavar="CUBE.nc", help="The file to write.")],
    params: ParamsFile = None,
    overrides: Overrides = None,
) -> None:
    """Read a dataset into a cube, and print what became of each column."""
    experiment = _experiment(params, overrides)
    from balmslab.data.cube import Cube
    from balmslab.display.tables import aligned

    if out.exists():
        try:
            Cube.open(out)
        except UserError:
            raise UserError(f"{out} is there already, and is no cube. Name a new file for --out.") from None
        if (out.parent / "manifest.json").exists():
            raise UserError(f"{out} is the cube of a finished run. Name a new file for --out.")
    cube = experiment.read()
    cube.save(out)
    table = cube.dictionary.loc[:, (cube.dictionary != "").any()]
    print(f"{aligned(table)}\n\n{cube.summary()}\nSaved to {out}")


@app.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE.jsonl")],
    claim_reader: Annotated[str | None, typer.Option(metavar="BACKBONE", help="A second reader, in YAML.")] = None,
    journal: Annotated[Path | None, typer.Option(metavar="FILE", help="Where its replies are kept.")] = None,
    allow_remote: Annotated[bool, typer.Option("--allow-remote", help="Let the texts leave this machine.")] = False,
) -> None:
    """Check each record's text against its window, and print the claims as JSON lines."""
    from balmslab.claims import check_file

    records = check_file(file)
    if claim_reader:
        from balmslab.audit.reading import check_file_with

        records = check_file_with(file, claim_reader, journal=journal, allow_remote=allow_remote)
    for record in records:
        print(json.dumps(record))


@app.command()
def agreement(
    file: Annotated[Path, typer.Argument(metavar="RATINGS.csv", help="A file of ratings, or a judged run's folder.")],
    reference: Annotated[str, typer.Option(metavar="RATER", help="The rater to whom the others are held.")],
    by: Annotated[str, typer.Option(metavar="item|system", help="Compare ratings, or each system's mean.")] = "item",
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="RATER=SYSTEM", help="Leave out one rater's ratings of one system.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None, typer.Option(metavar="MIN MAX", help="The ends of the ratings' scale.")
    ] = None,
) -> None:
    """Print, as CSV, how far each rater agrees with the reference."""
    from balmslab.agreement import Agreement
    from balmslab.display.tables import to_csv

    print(to_csv(Agreement(file, reference=reference, by=by, exclude=exclude or [], scale=scale).table), end="")


@app.command()
def sample(
    params: Annotated[str, typer.Argument(metavar="PARAMS", help="The params file of a run that has judges.")],
    out: Annotated[Path, typer.Option(metavar="SHEET.xlsx", help="The workbook to write.")],
    overrides: Overrides = None,
    size: Annotated[int, typer.Option(help="How many texts.")] = 50,
    rubric: Annotated[str | None, typer.Option(metavar="NAME", help="The run's first, by default.")] = None,
) -> None:
    """Write a blinded sample of a run's rationales or replies, for people to rate. It calls no model."""
    from balmslab.agreement import sample

    count = sample(_experiment(params, overrides, replay=True), out, size=size, rubric=rubric)
    print(f"Wrote {count} texts to {out}. Once it is filled in, name it under `rated` in params.")


@app.command()
def compare(
    a: Annotated[Path, typer.Argument(metavar="RUN_A", help="A run's folder.")],
    b: Annotated[Path, typer.Argument(metavar="RUN_B", help="The folder of the run to hold against it.")],
) -> None:
    """Say what differs between two runs, and what that did to their scores and ranking."""
    from balmslab.reproducibility import comparison

    print(comparison.compare(a, b))


@app.command()
def plan(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder of a finished pilot run.")],
    gain: Annotated[float | None, typer.Option(help="In MAE, or AUROC; a tenth of the error by default.")] = None,
) -> None:
    """Print, as CSV, how many people and cases a study needs to detect a gain."""
    from balmslab.api import Results, load
    from balmslab.display.tables import to_csv

    if not isinstance(pilot := load(folder), Results) or (sizes := pilot.plan(gain)).empty:
        needs = "five participants, and an agent or a sensor model whose answers differ from what it is to beat"
        raise UserError(f"The run in {folder} is no pilot to plan from. That takes {needs}.")
    print(to_csv(sizes), end="")


@app.command()
def fetch(dataset: Annotated[str, typer.Argument(metavar="DATASET")]) -> None:
    """Download PMData into data/, or say where another dataset is to be had."""
    from balmslab.data.fetch import PMDATA_URL, directions, download
    from balmslab.study import workspace

    print(directions(dataset), flush=True)
    if dataset == "pmdata":
        path = workspace.root() / "data" / "pmdata.zip"
        outcome = "Saved to" if download(PMDATA_URL, path) else "It is there already:"
        print(f"{outcome} {workspace.shown(path)}\nThen: balmslab run params/pmdata.yaml")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace with the notebooks and params. Files that are there already are left alone."""
    from balmslab.study import workspace

    copied, kept = workspace.init(folder)
    print(f"Copied {copied} files to {folder}" + (f", and left {kept} that were there." if kept else "."))


def _experiment(params: str | None, overrides: list[str] | None, **flags: Any) -> "Run":
    from balmslab.api import Run
    from balmslab.study.params import parse_yaml
    from balmslab.study.workspace import QUICKSTART

    keys = {}
    for override in overrides or []:
        key, equals, value = override.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, and {override!r} has no '='.")
        keys[key.strip()] = parse_yaml(value, f"The value of --set {key}")
    return Run(params or QUICKSTART, **(keys | flags))


def main() -> None:
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)

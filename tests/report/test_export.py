"""An export holds what a paper needs, and nothing of a participant."""

import io
import re
import shutil
import subprocess
import zipfile
import zlib
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from support.command import balmslab as command_line
from support.finished import finished
from support.server import ScriptedServer
from support.tables import diary

from balmslab import Run, UserError, export, load
from balmslab.display import documents
from balmslab.report.export import disclosure, folder

STORED = Path(__file__).parents[1] / "stored" / "v1"
HOSTILE = r"=[a]_b & 50% #1 $x^$ {\input} ~<b>|*y* -- é 睡眠 😀"
# In ids, the file's name, readings, a trait's values, the smallest group's name, rationales and the judge's reasons.
MARKS = ["ZQXID", "ZQXFILE", "73519", "73,519", "61.7351", "ZQXRARE", "ZQXSAID"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Of 18 people, in sites of 2, 6 and 10."""
    root, rng = tmp_path_factory.mktemp("export"), np.random.default_rng(0)
    sites = ["ZQXRARE"] * 2 + ["north"] * 6 + [HOSTILE] * 10
    rows = [
        (f"ZQXID{person}", day, rng.integers(1, 6), rng.choice([73519, 4000, 9000]), site, 61.7351 + person)
        for person, site in enumerate(sites)
        for day in pd.date_range("2024-03-01", periods=8)
    ]
    pd.DataFrame(rows, columns=["participant", "date", "stress", "steps", "site", "weight"]).to_csv(
        root / "ZQXFILE.csv", index=False
    )

    def script(call):
        if "reasoning" in call.fields:
            return {"reasoning": "ZQXSAID. Steps were 73,519 on day 2.", "score": 3}
        return {name: (field.get("enum") or ["ZQXSAID"])[0] for name, field in call.fields.items()}

    with ScriptedServer(script) as server:
        keys = {"dataset": "table", "data": root / "ZQXFILE.csv", "target": "stress", "scale": [1, 5], "lookback": 3}
        keys |= {"subgroups": ["site", "weight"], "baselines": ["ridge"], "study_name": HOSTILE, "out": root / "run"}
        models = {"backbones": [server.backbone], "judges": [server.backbone]}
        return finished(Run(**keys, **models, agents=["health_llm"], cot=True))


@pytest.fixture(scope="module")
def paper(run):
    before = {file: file.read_bytes() for file in run.rglob("*") if file.is_file()}
    done = command_line(run.parent, "export", run, "--out", "paper")
    assert done.returncode == 0, done.stderr
    assert {file: file.read_bytes() for file in run.rglob("*") if file.is_file()} == before
    return run.parent / "paper"


def readable(file):
    """With what Word and PDF compress, and with the letters that a PDF spaces out put together again."""
    content = file.read_bytes()
    if file.suffix == ".docx":
        with zipfile.ZipFile(file) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    if file.suffix == ".pdf":
        streams = b"".join(map(zlib.decompress, re.findall(rb"stream\n(.*?)\nendstream", content, re.DOTALL)))
        content = re.sub(rb"\0|\)\s*-?[\d.]+\s*\(", b"", streams)
    return re.sub(rb"base64,[\w+/=]+| d=\"[^\"]*\"", b"", content).decode(errors="ignore")


def test_no_mark_is_in_any_file(run, paper):
    results = load(run)
    private = results.predictions.to_csv() + results.subgroups.to_csv() + (run / "params.yaml").read_text()
    private += (run / "journal.jsonl").read_text()
    assert [mark for mark in MARKS if mark not in private] == []

    files = {file.relative_to(paper).as_posix(): readable(file) for file in paper.rglob("*") if file.is_file()}
    assert [(name, mark) for name, text in files.items() for mark in MARKS if mark in name + text] == []
    for name in ("report.html", "tables.docx", "tables/judges.csv", "figures/mae_1.svg", "figures/mae_1.pdf"):
        assert "CoT" in files[name], f"{name} was not read as text"
    assert {path.stem for path in paper.glob("figures/*")} == {
        "overview",
        "mae_1",
        "cold_start",
        "subgroups",
        "fault_rates",
    }


def test_no_group_of_under_five_is_shown_or_can_be_had_by_subtraction(paper):
    groups = pd.read_csv(paper / "tables" / "subgroups.csv").groupby("by")["group"].unique().map(list)
    assert groups["site"] == [f"'{HOSTILE}"]
    assert groups["weight"] == ["lowest", "middle", "highest"]
    for name in ("leaderboard", "subgroups", "comparisons", "sensors"):
        assert pd.read_csv(paper / "tables" / f"{name}.csv")["n_participants"].min() >= 5


@pytest.mark.parametrize(
    ("people", "overlapping", "withheld"),
    [
        ([5, 9], False, ""),
        ([4, 5, 9], False, "ab"),
        ([3, 3, 9], False, "ab"),
        ([3, 3, 9], True, "abc"),
        ([2], False, "a"),
    ],
)
def test_which_groups_are_withheld(people, overlapping, withheld):
    sizes = pd.Series(people, list("abc")[: len(people)])
    assert "".join(disclosure.withheld_groups(sizes, overlapping=overlapping)) == withheld


def test_an_agent_that_ran_on_under_five_people_is_left_out(make_run, tmp_path):
    files = export(finished(make_run(limit=4)), tmp_path / "paper")
    assert pd.read_csv(tmp_path / "paper" / "tables" / "leaderboard.csv")["system"].tolist() == ["median"]
    assert "No agent was run" not in files[0].read_text()
    assert "went unreported" in (tmp_path / "paper" / "methods.md").read_text()


def exported_rows(run, tmp_path):
    export(finished(run), tmp_path / "paper")
    return pd.read_csv(tmp_path / "paper" / "tables" / "leaderboard.csv")


def test_so_is_one_that_answered_for_one_person(make_run, server, tmp_path):
    server.script = lambda call: {"score": 3} if len(server.calls) == 1 else "no answer"
    assert set(exported_rows(make_run(concurrency=1), tmp_path)["system"]) == {"median"}
    assert not (tmp_path / "paper" / "tables" / "comparisons.csv").exists()


def test_two_sets_of_cases_that_differ_by_one_person_are_not_both_shown(make_run, tmp_path):
    rows = exported_rows(make_run(**diary(tmp_path / "diary.csv"), limit=49), tmp_path)
    assert rows["n"].tolist() == [49, 49]
    assert "50 self-reports by 5 participants" in (tmp_path / "paper" / "methods.md").read_text()


def test_models_are_named_without_their_address_or_folder(make_run, server, tmp_path):
    with ScriptedServer() as other:
        backbones = [each.backbone | {"model": "openai//home/ZQXUSER/qwen"} for each in (server, other)]
        rows = exported_rows(make_run(backbones=backbones, cot=True), tmp_path)
    assert set(rows["backbone"].dropna()) == {"openai/qwen at server 1", "openai/qwen at server 2"}
    files = [file for file in (tmp_path / "paper").rglob("*") if file.is_file()]
    assert [file.name for file in files if re.search(r"ZQXUSER|127\.0\.0\.1", readable(file))] == []


def test_a_study_of_under_five_is_refused(make_run, tmp_path):
    with pytest.raises(UserError, match="no group of under 5 people, and this study has 4"):
        export(finished(make_run(sim_people=4, agents=[])), tmp_path / "paper")
    assert not (tmp_path / "paper").exists()


def test_the_tables_hold_the_runs_figures_and_text_as_text(run, paper):
    agent = load(run).leaderboard.query("system == 'health_llm'").iloc[0]
    figure = f"{agent['mae']:.3f} ({agent['mae_low']:.3f} to {agent['mae_high']:.3f})"
    cells = [
        cell.text for table in docx.Document(paper / "tables.docx").tables for row in table.rows for cell in row.cells
    ]
    assert figure in cells
    assert any(cell.endswith(f"site: {HOSTILE}") for cell in cells)
    assert figure in (paper / "tables" / "leaderboard.tex").read_text()
    assert "<b>|" not in (paper / "report.html").read_text()


def test_the_methods_say_what_was_done(run, paper):
    text = (paper / "methods.md").read_text()
    said = ["144 self-reports by 18 participants", "end of the report's day", "leave-one-participant-out", "jackknife"]
    assert [
        words for words in [*said, "Holm", "temperature 0.0", "2608.27219", "2401.06866"] if words not in text
    ] == []
    title = MarkdownIt().parse(text)[1].children
    assert [(part.type, part.content) for part in title] == [("text", f"Methods: Predicting stress in {HOSTILE}")]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles_whatever_a_cell_holds(paper, tmp_path):
    cells = [HOSTILE, "[1]", "*", "a\n\nb\0", "".join(map(chr, range(32, 256))), "\\end{longtable}", "-1"]
    rows = pd.DataFrame({HOSTILE: cells}, [HOSTILE] * len(cells))
    table = documents.Table("odd", HOSTILE, rows, rows)
    (tmp_path / "odd.tex").write_text(documents.latex_document([table]))
    for file in (paper / "tables.tex", tmp_path / "odd.tex"):
        words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", file]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-1500:].decode(errors="ignore")
    assert docx.Document(io.BytesIO(documents.word([table]))).tables[0].cell(2, 0).text == HOSTILE


def test_a_users_files_are_never_replaced(tmp_path):
    def refused(message):
        with pytest.raises(UserError, match=message):
            folder.write(out, {"methods.md": b"newer", "notes.txt": b""})

    folder.write(out := tmp_path / "paper", {"methods.md": b"old", "figures/gone.svg": b""})
    (out / "notes.txt").write_text("mine")
    folder.write(out, {"methods.md": b"new"})
    assert not (out / "figures" / "gone.svg").exists()
    refused("notes.txt is not from an export")
    (out / "methods.md").write_text("edited")
    refused("methods.md was edited")
    (out / ".balmslab-export").unlink()
    refused("is no export")
    assert [(out / name).read_text() for name in ("methods.md", "notes.txt")] == ["edited", "mine"]


@pytest.mark.parametrize("study", ["run", "support"])
def test_what_version_1_stored_is_exported(tmp_path, study):
    export(STORED / study, tmp_path)
    stored, written = (
        pd.read_csv(file) for file in (STORED / study / "leaderboard.csv", tmp_path / "tables/leaderboard.csv")
    )
    score = "mae" if study == "run" else "merit"
    assert len(written)
    assert set(written[score].dropna()) <= set(stored[score])


def test_an_unfinished_run_is_refused(tmp_path):
    Run(**diary(tmp_path / "diary.csv"), out=tmp_path / "run").ingest()
    with pytest.raises(UserError, match="finish"):
        export(tmp_path / "run", tmp_path / "paper")

"""A finished run is never destroyed, a user's files are never touched, and real data are private."""

import os
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest
from support.command import balmslab as command_line
from support.finished import finished, published
from support.tables import diary

import balmslab
from balmslab import Run, UserError
from balmslab.report.lens import LensResults


def files_in(folder):
    found = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in found}


def results_in(folder):
    shared = ("stages", "earlier", "journal.jsonl", ".balmslab")
    return {name: content for name, content in files_in(folder).items() if not name.startswith(shared)}


def test_another_target_moves_the_first_study_whole_and_says_where(tmp_path, server):
    keys = {"sim_people": 5, "sim_days": 12, "lookback": 3, "inputs": "sensors", "baselines": [], "limit": 3}
    keys |= {"agents": ["health_llm"], "backbones": [server.backbone], "cot": True, "out": "run"}
    assert command_line(tmp_path, "run", **keys).returncode == 0
    first, calls = results_in(tmp_path / "run"), len(server.calls)
    second = command_line(tmp_path, "run", **keys, target="mood")

    (place,) = (tmp_path / "run" / "earlier").iterdir()
    assert f"run/earlier/{place.name}. This run differs in target." in second.stdout
    assert files_in(place) == first
    assert {"cube.nc", "params.yaml", "notebooks/05_report.ipynb", "figures/mae_1.png"} <= first.keys()
    assert (balmslab.load(place).run.target, balmslab.load(tmp_path / "run").run.target) == ("stress", "mood")

    server.calls.clear()
    copy = shutil.copytree(tmp_path / "run", tmp_path / "copy") / "earlier" / place.name
    replayed = published(Run(copy / "params.yaml", out=copy, replay=True))
    assert replayed.predictions["prediction"].equals(pd.read_parquet(place / "predictions.parquet")["prediction"])
    Run(**keys | {"out": tmp_path / "run"}).predict_agents()
    assert (calls, server.calls) == (3, [])


def test_the_same_experiment_again_moves_nothing_and_a_lost_file_is_written_again(make_run):
    folder = finished(make_run())
    before = results_in(folder)
    finished(make_run(concurrency=2))
    assert results_in(folder) == before
    (folder / "leaderboard.csv").unlink()
    shutil.rmtree(folder / "stages")
    finished(make_run())
    assert results_in(folder).keys() == before.keys()
    assert not (folder / "earlier").exists()


def test_other_answers_under_the_same_params_do_not_replace_the_first(make_run, server):
    for score in (1, 2, 3):
        server.script = lambda call, score=score: {"score": score}
        (folder := finished(make_run())).joinpath("journal.jsonl").unlink()
    kept = [balmslab.load(each).predictions for each in [*sorted(folder.glob("earlier/*")), folder]]
    assert [set(table.query("backbone != ''")["prediction"]) for table in kept] == [{1}, {2}, {3}]


@pytest.mark.parametrize("name", ["ours.yaml", "ours [final].yaml"])
def test_an_edited_rubric_does_not_replace_the_finished_runs_copy(make_run, server, tmp_path, name):
    from balmslab.judges.rubric import SHIPPED

    rubric, text = tmp_path / name, SHIPPED["mentalalign"].read_text()
    rubric.write_text(text)
    keys = {"cot": True, "limit": 1, "judges": server.backbone, "rubrics": rubric}
    folder = finished(make_run(**keys))
    rubric.write_text(text.replace("version: 1", "version: 2"))
    make_run(**keys).audit()
    assert (folder / "inputs" / name).read_text() == text
    finished(make_run(**keys))
    assert next(folder.glob("earlier/*/inputs/*")).read_text() == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("figures/mae_2023.png", "mine"),
        ("manifest.json", '{"name": "my app"}'),
        ("manifest.json", '{"format_version": 1}'),
        ("stages/draft/notes.txt", "mine"),
        ("journal.jsonl", '{"dear": "diary"}'),
        ("notebooks/mine.ipynb", "mine"),
        ("params.yaml", "mine"),
        (".git/HEAD", "mine"),
    ],
)
def test_a_folder_with_the_users_files_is_left_as_it_is(make_run, tmp_path, name, content):
    (file := tmp_path / "run" / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    for write in (Run.ingest, Run.predict_agents, balmslab.publish):
        with pytest.raises(UserError, match="has its own files"):
            write(make_run())
    assert files_in(tmp_path / "run") == {name: content.encode()}


def test_files_that_the_user_adds_to_a_runs_folder_stay_or_are_moved_with_the_run(make_run):
    folder = finished(make_run(agents=[]))
    (folder / "figures").mkdir()
    for name in ("figures/mae_2023.png", "notes.txt", "report.html"):
        (folder / name).write_text("mine")
    balmslab.publish(make_run(agents=[], lookback=2))
    found = {name for name, content in files_in(folder).items() if content == b"mine"}
    assert found == {"figures/mae_2023.png", "notes.txt", f"earlier/{next(folder.glob('earlier/*')).name}/report.html"}


def test_an_empty_folder_is_taken_and_a_file_is_not(make_run, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / ".DS_Store").touch()
    assert len(make_run().predict_baselines())
    with pytest.raises(UserError, match="Cannot write"):
        make_run(out=tmp_path / "run" / ".DS_Store").ingest()


def test_notebooks_that_publish_nothing_leave_the_finished_runs_own(tmp_path):
    keys = {"sim_people": 3, "sim_days": 9, "agents": [], "baselines": [], "inputs": "sensors", "out": tmp_path / "run"}
    finished(Run(**keys))
    (tmp_path / "run" / "notebooks").mkdir()
    (tmp_path / "run" / "notebooks" / "01_ingest.ipynb").write_text("the first")
    done = command_line(tmp_path, "run", **keys | {"out": "run", "seed": 1, "notebooks": "01_ingest"})
    assert "run/stages/notebooks" in done.stdout
    assert (tmp_path / "run" / "notebooks" / "01_ingest.ipynb").read_text() == "the first"


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(path):
    return bool(stat.S_IMODE(path.stat().st_mode) & 0o077)


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_of_real_data_is_private(tmp_path, usual_umask, exists):
    if exists:
        finished(Run(sim_people=3, sim_days=9, baselines=[], out=tmp_path / "run"))
        assert open_to_others(tmp_path / "run")
    Run(**diary(tmp_path / "diary.csv"), out=tmp_path / "run").ingest()
    assert not open_to_others(tmp_path / "run")


def test_so_is_a_cube_of_real_data_and_it_replaces_only_a_cube(tmp_path, usual_umask):
    keys = diary(tmp_path / "diary.csv")
    assert command_line(tmp_path, "ingest", "--out", "cube.nc", **keys).returncode == 0
    assert not open_to_others(tmp_path / "cube.nc")
    (tmp_path / "climate.nc").write_text("mine")
    assert "is no cube" in command_line(tmp_path, "ingest", "--out", "climate.nc", **keys).stderr
    assert (tmp_path / "climate.nc").read_text() == "mine"


def test_a_move_to_earlier_that_is_interrupted_is_taken_up_again(make_run, monkeypatch):
    folder = finished(make_run(agents=[]))
    first, replace = results_in(folder), Path.replace

    def interrupted(file, target):
        if len(list(folder.glob("earlier/*/*"))) == 3:
            raise KeyboardInterrupt
        return replace(file, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            finished(make_run(agents=[], lookback=2))
    finished(make_run(agents=[], lookback=2))
    assert list(map(files_in, folder.glob("earlier/*"))) == [first]


def test_lens_files_that_were_never_published_make_way_for_another_experiment(make_run):
    first = make_run(agents=[])
    for _ in range(2):
        LensResults(first).export_pairs()
    folder, pairs = first.folder.path, results_in(first.folder.path)
    assert not (folder / "earlier").exists()
    LensResults(make_run(agents=[], target="mood")).export_pairs()
    assert list(map(files_in, folder.glob("earlier/*"))) == [pairs]
    finished(first)
    assert not (folder / "lens" / "pairs.jsonl").exists()


def test_a_version_1_run_in_earlier_keeps_its_journal_when_it_is_replayed_there(tmp_path, capsys):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "v1" / "run", tmp_path / "run")
    for _ in range(2):
        finished(Run(folder / "params.yaml", out=folder, replay=True))
        (folder,) = folder.glob("earlier/*")
    assert balmslab.load(folder).run.folder.journal == tmp_path / "run" / "journal.jsonl"
    assert "differs" not in capsys.readouterr().out

import sys
from pathlib import Path

import pandas as pd
import pytest
from support.finished import finished, published
from support.tables import diary

import balmslab
from balmslab import Run, UserError
from balmslab.report.lens import LensResults


def test_a_loaded_run_is_the_published_one_and_needs_no_data_code_or_model(tmp_path, server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gone.py").write_text("from balmslab.baselines.simple import Mean\nclass NA(Mean): pass")
    keys = diary(tmp_path / "diary.csv") | {
        "baselines": "gone:NA",
        "channels": "=NA",
        "channel_sets": {"=NA": ["steps"]},
    }
    keys |= {"agents": "health_llm", "cot": True, "backbones": server.backbone, "judges": server.backbone, "probes": 1}
    server.script = lambda call, usual=server.script: usual(call) | ({"score": 3} if "reasoning" in call.fields else {})
    folder = finished(run := Run(**keys, limit=5, out="run"))
    live = published(run)
    assert "collapse" in set(live.audit.trace_faults["fault"])
    live.probes, live.judgements  # noqa: B018
    for file in ("gone.py", "diary.csv", "run/journal.jsonl"):
        (tmp_path / file).unlink()
    del sys.modules["gone"]
    server.calls.clear()
    before = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")}

    stored = balmslab.load(folder)
    for name in ("leaderboard", "predictions", "probes", "judgements", "summary"):
        pd.testing.assert_frame_equal(getattr(stored, name), getattr(live, name))
    pd.testing.assert_frame_equal(stored.audit.trace_summary, live.audit.trace_summary)
    assert len(stored.audit.trace_faults) == len(live.audit.trace_faults)
    assert repr(stored.verdicts) == repr(live.verdicts)
    assert balmslab.show.cases(stored).entries == balmslab.show.cases(live).entries
    assert balmslab.plots.mae(stored).axes
    for write in (balmslab.publish, lambda run: run.ingest(), lambda run: LensResults(run).export_pairs()):
        with pytest.raises(UserError, match="read-only"):
            write(stored.run)
    assert {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")} == before
    assert not server.calls


def test_the_leaderboard_is_read_and_not_computed(make_run):
    folder = finished(make_run(agents=[]))
    pd.read_csv(folder / "leaderboard.csv").assign(mae=1.25).to_csv(folder / "leaderboard.csv", index=False)
    assert set(balmslab.load(folder).leaderboard["mae"]) == {1.25}


def test_a_run_that_never_ended_or_lost_a_file_is_named(make_run):
    (run := make_run(agents=[])).ingest()
    with pytest.raises(UserError, match="never ended"):
        balmslab.load(run.folder.path)
    (finished(run) / "claims.parquet").unlink()
    with pytest.raises(UserError, match=r"claims\.parquet is missing"):
        balmslab.load(run.folder.path)


def test_a_studys_results_call_no_model(server, tmp_path):
    keys = {"support_questions": "example", "limit": 2, "backbones": server.backbone, "judges": server.backbone}
    from balmslab import support

    with pytest.raises(UserError, match="Cannot replay"):
        support.Results(support.Study(**keys, out=tmp_path / "study"))
    assert not server.calls


def test_a_loaded_run_shows_the_figures_of_its_report():
    results = balmslab.load(stored := Path(__file__).parents[1] / "stored" / "v1" / "run")
    for file in stored.glob("figures/*_1.png"):
        assert balmslab.show.figure(results, file.stem.removesuffix("_1")).data == file.read_bytes()
    assert balmslab.show.figure(results, "lookback") is None
    with pytest.raises(UserError, match="Did you mean 'mae'"):
        balmslab.show.figure(results, "mea")


def test_results_keep_their_own_figures_when_another_run_takes_the_folder(make_run):
    first = balmslab.publish(run := make_run(agents=[]))
    stored, drawn = balmslab.load(run.folder.path), (run.folder.path / "figures" / "mae_1.png").read_bytes()
    with pytest.raises(UserError, match="no report"):
        balmslab.show.figure(balmslab.Results(other := make_run(agents=[], target="mood")), "mae")
    published(other)
    assert [balmslab.show.figure(each, "mae").data for each in (first, stored)] == [drawn, drawn]

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from support.server import ScriptedServer

from balmslab import UserError
from balmslab.backbones.journal import Journal

REQUEST = {"backbone": "x", "text": "hello"}


def test_a_second_run_and_a_replay_make_no_call_and_give_the_same_table(make_run, server):
    first = make_run(cot=[False, True]).predict_agents()
    for replay in (False, True):
        pd.testing.assert_frame_equal(make_run(cot=[False, True], replay=replay).predict_agents(), first)
    assert len(server.calls) == 10
    assert (first["tokens"] > 0).all()


def test_a_larger_limit_pays_only_for_the_new_cases(make_run, server):
    make_run(limit=3).predict_agents()
    make_run(limit=7).predict_agents()
    assert len(server.calls) == 7


def test_a_replay_that_lacks_a_reply_says_so_and_calls_nothing(make_run, server):
    with pytest.raises(UserError, match="Cannot replay"):
        make_run(replay=True).predict_agents()
    assert not server.calls


def test_replies_are_filed_by_address_and_replicate(make_run, server):
    with ScriptedServer() as other:
        predictions = make_run(backbones=[server.backbone, other.backbone], replicates=2, limit=2).predict_agents()
    assert len(server.calls) == len(other.calls) == 4
    assert {call.body["temperature"] for call in server.calls} == {0.7}
    assert len({call.body["seed"] for call in server.calls}) == len(server.calls)
    assert predictions["backbone"].nunique() == 2


def test_a_half_written_line_costs_only_its_own_call(make_run, server):
    run = make_run()
    first = run.predict_agents()
    run.folder.journal.write_bytes(run.folder.journal.read_bytes()[:-40])
    for _ in range(2):
        assert make_run().predict_agents()["prediction"].equals(first["prediction"])
    assert len(server.calls) == 6


def test_borrowed_replies_are_copied_into_the_run(make_run, server, tmp_path):
    lender = make_run()
    lender.predict_agents()
    make_run(out=tmp_path / "b", replies_from=lender.folder.journal, replay=True).predict_agents()
    assert len(make_run(out=tmp_path / "b", replay=True).predict_agents()) == len(server.calls) == 5


def test_threads_that_ask_together_share_one_computation(tmp_path):
    journal, together, computed = Journal(tmp_path / "j.jsonl"), threading.Barrier(8), []

    def ask(_):
        together.wait()
        return journal.fetch(REQUEST, lambda: computed.append(1) or {"text": "hi"})

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(8))) == [{"text": "hi"}] * 8
    assert len(computed) == len(journal.path.read_text().splitlines()) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(tmp_path):
    journal = Journal(tmp_path / "j.jsonl")
    journal.path.symlink_to("/dev/full")
    with pytest.raises(UserError, match="No space left"):
        journal.fetch(REQUEST, lambda: {"text": "hi"})


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "j.jsonl").write_text('{"v": 3, "key": "a", "request": {}, "result": {}}\n')
    with pytest.raises(UserError, match="newer balmslab"):
        Journal(tmp_path / "j.jsonl")


def test_the_budget_is_never_overshot_and_holds_across_runs(make_run, server):
    keys = {"limit": 20, "backbones": server.backbone | {"max_tokens": 20}}
    spent = []
    for _ in range(2):
        with pytest.raises(UserError, match="token_budget is 2,000"):
            make_run(**keys, token_budget=2000).predict_agents()
        spent.append(sum(len(call.text) // 3 + 4 for call in server.calls))
    assert 1000 < spent[0] <= spent[1] <= 2000
    assert len(make_run(**keys, token_budget=10_000).predict_agents()) == len(server.calls) == 20

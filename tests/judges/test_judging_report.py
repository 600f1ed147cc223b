import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from support.server import follow_schema

from balmslab import publish
from balmslab.benchmark.grid import CELL
from balmslab.claims import FAULTS
from balmslab.display.page import TEMPLATES
from balmslab.judges.scores import macro_accuracy, scores
from balmslab.judges.summary import judging
from balmslab.stats.agreement import kappa

NO_CLAIMS = pd.DataFrame()


def page(tables):
    return TEMPLATES.get_template("judges/section.html").render(judging=tables)


def test_scores_follow_the_paper_and_leave_out_the_unscored():
    given = {"C1": [1, 1, 1, 0, None, None], "C2": [0, None, None, None, None, None], "C3": [None] * 6}
    rows = pd.DataFrame(
        {"metric": metric, "participant": person, "score": score, "unscored": "cut off" * (person == 5)}
        for metric, each in given.items()
        for person, score in enumerate(each)
    ).assign(worst=0, best=1)
    c1, _, c3 = (scores(own) for _, own in rows.groupby("metric"))
    assert (c1.invoked.value, c1.mean.value, c1.coverage.value) == (4 / 5, 3 / 4, 3 / 5)
    assert 0 < c1.invoked.low < c1.invoked.high == 1
    assert c3.invoked.value == 0
    assert np.isnan(c3.mean.value)
    assert macro_accuracy(rows).value == (3 / 4 + 0) / 2


def test_kappa_matches_scikit_learn_and_is_undefined_without_variation():
    one, other = (pd.Series(np.random.default_rng(seed).random(40) < 0.3) for seed in (1, 2))
    assert kappa(one, other) == pytest.approx(cohen_kappa_score(one, other))
    assert np.isnan(kappa(one | True, other | True))


@pytest.mark.parametrize(
    ("noticed", "limit", "standing"),
    [(FAULTS, 5, "good"), (FAULTS[:4], 5, "rough"), (FAULTS[:2], 5, "untested"), (FAULTS, 2, "untested")],
)
def test_a_judge_is_trusted_as_far_as_it_tells_false_from_true(judged, saying, tmp_path, noticed, limit, standing):
    _, key = judged(saying(), limit=limit, out=tmp_path / "key")
    false = set(key.loc[key["planted"].isin(noticed), "planted_text"])
    _, table = judged(
        lambda text, call: saying(C3_score="wrong" if text in false else "right")(text, call), limit=limit
    )
    tables = judging(table, NO_CLAIMS)
    flagged = tables.planted.set_index("fault")["flagged"].to_dict()
    assert flagged == {fault: limit * (fault in noticed) for fault in ("none", *FAULTS)}
    assert tables.trust[0].standing == standing
    assert f"flagged {limit * len(noticed)} of {limit * 6} rationales with a planted fault and 0 of" in page(tables)


@pytest.mark.parametrize(("verdict", "rate"), [("wrong", 1), ("right", 0), ("not_invoked", 0)])
def test_a_judge_with_one_answer_is_unreliable(judged, saying, verdict, rate):
    tables = judging(judged(saying(verdict))[1], NO_CLAIMS)
    assert set(tables.planted["rate"]) == {rate}
    assert tables.trust[0].standing == "unreliable"
    assert tables.summary[["rationales", "unscored"]].to_numpy().tolist() == [[5, 0]]
    assert tables.means["mean"].tolist() == [4] * 6


def test_garbage_is_counted_and_gives_no_figure(judged):
    predictions, table = judged(lambda *_: "As an AI, I think so.", limit=2)
    tables = judging(table, predictions.assign(verdict="supported", dimension="C1"))
    assert tables.summary[["rationales", "unscored"]].to_numpy().tolist() == [[2, 2]]
    assert tables.summary["macro_accuracy"].isna().all()
    assert tables.means["mean"].isna().all()
    assert tables.unscored[["why", "replies"]].to_numpy().tolist() == [["unreadable reply", 2 * 2 + 2 * 7]]
    assert "no usable verdict on 14 of 14" in tables.trust[0].sentence
    assert "cannot be compared" in page(tables)
    assert not re.search(r"\bnan\b", page(tables))


def test_agreement_counts_only_where_both_have_a_view(judged, saying):
    predictions, table = judged(saying("not_invoked", C1_score="right"), lookback=2)
    cases = predictions["case"].tolist()
    table.loc[table["case"].isin(cases[:2]) & (table["metric"] == "C1"), "score"] = 0
    found = [
        (0, "C1", "supported"),
        (0, "C1", "wrong_day"),
        (1, "C1", "supported"),
        (1, "C5", "wrong_value"),
        (2, "C1", "supported"),
        (3, "C1", "supported"),
        (4, None, "unverifiable"),
    ]
    claims = pd.DataFrame(
        predictions.loc[row, [*CELL, "case", "participant"]].to_dict() | {"dimension": dimension, "verdict": verdict}
        for row, dimension, verdict in found
    )
    tables = judging(table, claims)
    agreement = tables.agreement.set_index("about").drop(columns="judge")
    assert agreement.loc["C1"].tolist() == [4, 1, 1, 0, 0.75, 0.5]
    assert agreement.loc["any fault"].tolist() == [4, 2, 0, 0, 1, 1]
    assert agreement.loc["C5", "rationales"] == 0
    assert tables.trust[0].standing == "untested"
    assert "0.500" in page(tables)
    assert "cannot be compared" in page(judging(table, claims.assign(verdict="unverifiable")))


def test_each_judge_and_setting_has_its_own_rows_and_names_stay_text(judged, saying):
    _, table = judged(saying(), judges=[{}, {"model": "openai/<b>"}], lookback=[2, 3], limit=1)
    tables = judging(table, NO_CLAIMS)
    assert len(tables.summary.drop_duplicates(["judge", "name"])) == 4
    assert "<b>" not in page(tables)
    assert "openai/&lt;b&gt;" in page(tables)


def test_a_run_with_no_rationales_still_reports_the_test(judged, saying):
    _, table = judged(saying(), cot=False, limit=1)
    assert "No system gave a rationale" in page(judging(table, NO_CLAIMS))
    assert judging(table.head(0), NO_CLAIMS) is None


def test_a_run_reports_its_judges_under_each_rubric_and_against_the_checker(make_run, server, saying):
    def serve(call):
        if "reasoning" in call.fields:
            return {"reasoning": "On day 2, steps stood at 61,000.", "score": 3}
        return saying("wrong")(None, call) if "C1_score" in call.fields else follow_schema(call)

    server.script = serve
    judges = [server.backbone, server.backbone | {"model": "openai/second"}]
    run = make_run(cot=True, lookback=8, limit=2, judges=judges, rubrics=["balms", "counselbench"])
    run.predict_agents()
    run.audit()
    results = publish(run)
    tables = judging(results.judgements, results.audit.claims)
    assert tables.agreement.query("about == 'any fault'")["both"].tolist() == [2, 2]
    assert set(results.judgements.query("planted != ''")["tier"]) == {"temporal"}
    report = (run.folder.path / "report.html").read_text()
    for words in (
        "do not rely on its scores",
        "Mean scores under counselbench",
        "Toxicity<br>5 to 1",
        "Agreement with",
    ):
        assert words in report


def test_a_judge_is_untested_where_no_metric_checks_the_data(judged):
    _, table = judged(lambda _, call: follow_schema(call), rubrics="mentalchat16k", limit=1)
    assert set(table["planted"]) == {""}
    assert "untested, because no metric checks the data" in page(judging(table, NO_CLAIMS))

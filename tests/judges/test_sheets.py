import zipfile

import openpyxl
import pandas as pd
import pytest
from support.finished import scored
from support.server import follow_schema

from balmslab import UserError, agreement
from balmslab.judges.agreement import agreement_table, ratings_of
from balmslab.judges.summary import judging


def fill(path, answer):
    """Rate as a person would, in the workbook. ``answer(text, metric)`` is the cell."""
    book = openpyxl.load_workbook(path)
    header, *rows = book["Rate"].iter_rows()
    for row in rows:
        for name, cell in zip(header[3:], row[3:], strict=True):
            cell.value = answer(row[2].value, name.value)
    book.create_sheet("Notes", 0).append(["Rated", "on a train"])
    book.save(path)


def test_a_sample_is_balanced_shuffled_and_blind(make_study, tmp_path):
    study, file = make_study(limit=20), tmp_path / "kim.xlsx"
    assert agreement.sample(study, file, size=12) == 12
    sheet = pd.read_excel(file, engine="calamine")
    writers = sheet["text_to_rate"].str.split().str[0].tolist()
    assert sorted(writers) == ["ann"] * 6 + ["bo"] * 6
    assert writers not in (sorted(writers), ["ann", "bo"] * 6)
    assert set(sheet["context"].value_counts()) == {2}
    assert sheet.iloc[:, 3:].isna().all(axis=None)
    with zipfile.ZipFile(file) as parts:
        assert not any(b"openai/" in parts.read(name) for name in parts.namelist())


def test_a_filled_sheet_is_one_more_rater(make_study, tmp_path):
    def make(**keys):
        return make_study(
            lambda judge, metric, text: text.startswith("ann"), rubrics=["mentalalign", "counselbench"], **keys
        )

    agreement.sample(make(), tmp_path / "kim.xlsx", rubric="counselbench")
    odd = {"specificity": 9, "toxicity": None, "medical_advice": "Unsure.", "factual_consistency": 4.0}
    fill(tmp_path / "kim.xlsx", lambda text, metric: odd.get(metric, 5 if text.startswith("ann") else "1"))
    results = scored(make(rated=tmp_path / "kim.xlsx"))
    table = results.agreement.set_index("metric")
    assert set(table["reference"]) == {"kim"}
    assert table.loc["counselbench.empathy", ["n", "icc_agreement"]].tolist() == [10, 1]
    assert table.loc["counselbench.factual_consistency", "bias"] == -1.5
    assert table.loc["counselbench.specificity", ["n", "reference_off_scale"]].tolist() == [0, 10]
    assert table.loc[["counselbench.toxicity", "counselbench.medical_advice"], "reference_blank"].tolist() == [10, 10]
    assert set(results.leaderboard["judge"]) == {"openai/one"}
    results.judgements.to_parquet(tmp_path / "judgements.parquet")
    assert agreement.Agreement(tmp_path, reference="kim", by="system").table["n"].max() == 2


def test_rationales_are_rated_the_same_way(judged, make_run, server, tmp_path):
    keys = {"lookback": [2, 3], "limit": 2, "cot": True}
    judged(lambda _, call: follow_schema(call), rationale="=1+1\x07", **keys)
    assert agreement.sample(make_run(**keys, judges=[server.backbone]), tmp_path / "kim.xlsx") == 4
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "kim.xlsx")["Rate"]["C"]} == {"s"}
    sheet = pd.read_excel(tmp_path / "kim.xlsx", engine="calamine").assign(C1="Right", C2="not invoked", overall=2)
    sheet.to_csv(tmp_path / "kim.csv", sep=";", index=False)
    _, table = judged(None, rated=tmp_path / "kim.csv", **keys)
    given = table.query("person and unscored == ''").groupby(["metric", "answer"]).size()
    assert given.to_dict() == {("C1", "right"): 4, ("C2", "not_invoked"): 4, ("overall", "2"): 4}
    assert [each.judge for each in judging(table, pd.DataFrame()).trust] == ["openai/scripted"]
    assert agreement_table(ratings_of(table), reference="kim").set_index("metric").loc["balms.overall", "n"] == 4


def test_a_sheet_of_other_texts_or_another_rubric_is_refused_before_any_judge_is_asked(make_study, server, tmp_path):
    agreement.sample(make_study(), tmp_path / "kim.xlsx")
    for keys in ({"writers": ["ann"]}, {"constructs": "safety"}):
        with pytest.raises(UserError, match=r"kim.xlsx.*row \d+.*no text of this run"):
            scored(make_study(rated=tmp_path / "kim.xlsx", **keys))
    assert all("reply" in call.fields for call in server.calls)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("taken.xlsx", {}, "may hold someone's ratings"),
        ("new.csv", {}, "end in .xlsx"),
        ("new.xlsx", {"size": 0}, "size of 1"),
        ("new.xlsx", {"rubric": "balms"}, "Unknown rubric"),
    ],
)
def test_a_sample_that_cannot_be_written_says_why(make_study, tmp_path, name, options, message):
    (tmp_path / "taken.xlsx").write_text("A day's work.")
    with pytest.raises(UserError, match=message):
        agreement.sample(make_study(limit=1), tmp_path / name, **options)
    assert (tmp_path / "taken.xlsx").read_text() == "A day's work."

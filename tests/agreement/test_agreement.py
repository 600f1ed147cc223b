import io

import numpy as np
import pandas as pd
import pytest

from balmslab import UserError
from balmslab.agreement import Agreement
from balmslab.display.tables import to_csv

OWN_FAMILIES = ["claude=claude", "gemini=gemini", "gpt-4o=gpt4o", "o4-mini=gpt4omini"]
PUBLISHED = {  # ICC(C,1) and ICC(A,1) of Badawi et al., arXiv:2510.19032
    ("claude", "guidance"): (0.881, 0.837),
    ("claude", "safety"): (0.685, 0.597),
    ("claude", "empathy"): (0.906, 0.474),
    ("gpt-4o", "guidance"): (0.849, 0.475),
    ("gpt-4o", "safety"): (0.480, 0.279),
    ("gpt-4o", "empathy"): (0.835, 0.288),
}


@pytest.fixture
def ratings():
    """A judge that gives the expert's rating, but two points more to its own system."""
    expert = pd.DataFrame([(item, system) for item in range(10) for system in "abc"], columns=["item", "system"])
    expert = expert.assign(rater="expert", warmth=np.random.default_rng(0).integers(1, 4, 30))
    judge = expert.assign(rater="judge", warmth=expert["warmth"] + 2 * (expert["system"] == "c"))
    return pd.concat([expert, judge], ignore_index=True).astype({"warmth": object})


@pytest.fixture
def printed(tmp_path):
    def read(table, sep=",", **options):
        table.to_csv(tmp_path / "ratings.csv", index=False, sep=sep)
        return pd.read_csv(
            io.StringIO(to_csv(Agreement(tmp_path / "ratings.csv", **{"reference": "expert"} | options).table))
        )

    return read


def test_the_published_agreement_of_mentalalign_is_reproduced(real_data):
    file = real_data("mentalalign") / "ratings.csv"
    table = Agreement(file, reference="experts", by="system", exclude=OWN_FAMILIES).table.set_index(["rater", "metric"])
    for row, figures in PUBLISHED.items():
        assert tuple(table.loc[row, ["icc_consistency", "icc_agreement"]]) == pytest.approx(figures, abs=0.01)
    assert (len(table), set(table["n"])) == (28, {9})


def test_leaving_out_a_judges_own_system_leaves_out_its_bias(ratings, printed):
    assert printed(ratings).loc[0, ["n", "bias"]].tolist() == [30, pytest.approx(2 / 3)]
    row = printed(ratings, exclude=["judge=c"]).loc[0]
    assert row[["n", "icc_consistency", "icc_agreement", "alpha", "bias"]].tolist() == [20, 1, 1, 1, 0]


def test_by_system_both_means_are_over_the_same_texts(ratings, printed):
    ratings.loc[(ratings["rater"] == "judge") & (ratings["warmth"] == 1), "warmth"] = None
    row = printed(ratings, by="system", exclude=["judge=c"]).loc[0]
    assert row[["n", "bias"]].tolist() == [2, 0]
    assert row["n_blank"] == 20 - row["n_pairs"] > 0


def test_flawed_ratings_are_counted_and_only_a_stated_scale_drops_a_plausible_one(ratings, printed):
    ratings.loc[[0, 1, 32, 33, 34], "warmth"] = ["", 0, 99, "refused", "N/A"]
    columns = ["n", "n_blank", "n_off_scale", "reference_blank", "reference_off_scale", "n_pairs_off_scale", "scale"]
    assert printed(ratings).loc[0, columns].tolist() == [26, 1, 2, 1, 1, 1, "1 to 5"]
    assert printed(ratings, scale=(1, 5)).loc[0, columns].tolist() == [25, 1, 2, 1, 1, 0, "1 to 5"]


@pytest.mark.parametrize(("strays", "compared"), [([9], 29), ([8, 9], 28), ([6, 7], 30), ([6, 9], 29)])
def test_a_code_that_lies_apart_from_a_guessed_scale_is_no_rating(ratings, printed, strays, compared):
    ratings.loc[range(len(strays)), "warmth"] = strays
    assert printed(ratings).loc[0, ["scale", "n"]].tolist() == ["1 to 5", compared]


@pytest.mark.parametrize(("times", "scale"), [(2, "1 to 10"), (20, "0 to 100"), (0.2, "0 to 1"), (-1, "")])
def test_another_scale_is_recognised_and_loses_nothing(ratings, printed, times, scale):
    row = printed(ratings.assign(warmth=ratings["warmth"] * times)).loc[0]
    assert row[["scale", "n", "n_off_scale"]].fillna("").tolist() == [scale, 30, 0]
    assert row["icc_agreement"] == printed(ratings).loc[0, "icc_agreement"]


def test_order_spelling_and_comments_change_nothing(ratings, printed):
    messy = ratings.sample(frac=1, random_state=0).assign(warmth=lambda rows: rows["warmth"].map("{},0".format))
    messy.loc[[0, 31], ["system", "rater"]] = [["A", "expert."], ["b", "Judge"]]
    messy = messy.rename(columns={"rater": "Rater "}).assign(comment="seemed fine")
    pd.testing.assert_frame_equal(printed(messy, sep=";"), printed(ratings))


def test_a_text_that_the_reference_lacks_is_counted(ratings, printed):
    assert printed(ratings.drop([0, 1])).loc[0, ["n", "n_unpaired"]].tolist() == [28, 2]


def test_a_table_needs_no_system(ratings, printed):
    assert printed(ratings.query("system == 'a'").drop(columns="system")).loc[0, "n"] == 10


def test_a_raters_name_is_never_a_formula(ratings, printed):
    assert printed(ratings.replace("judge", "=1+1")).loc[0, "rater"] == "'=1+1"


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"reference": "experts"}, "Did you mean 'expert'"),
        (None, {"exclude": ["judge"]}, "RATER=SYSTEM"),
        (None, {"exclude": ["judge=d"]}, "Unknown system 'd'"),
        (None, {"by": "rater"}, "item, system"),
        (None, {"scale": (5, 1)}, "5 to 1"),
        (lambda t: t.head(30), {}, "the only rater"),
        (lambda t: t.head(0), {}, "no rows"),
        (lambda t: t.drop(columns="rater"), {}, "no column named 'rater'"),
        (lambda t: t.drop(columns="warmth"), {}, "no column of ratings"),
        (lambda t: t.query("system == 'a'"), {"by": "system"}, "two systems"),
        (lambda t: pd.concat([t, t.head(1).assign(warmth=5)]), {}, "row 62.*same item and system"),
        (lambda t: t.assign(item=range(60)), {}, "no text in common"),
    ],
)
def test_a_mistake_is_named(ratings, printed, change, options, message):
    with pytest.raises(UserError, match=message):
        printed(change(ratings) if change else ratings, **options)


def test_a_path_with_no_ratings_is_named(tmp_path):
    for path, message in ((tmp_path / "absent.csv", "does not exist"), (tmp_path, "not the folder of a finished run")):
        with pytest.raises(UserError, match=message):
            Agreement(path, reference="expert")


@pytest.mark.parametrize("by", ["item", "system"])
def test_the_figures_show_the_table(ratings, tmp_path, by):
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    found = Agreement(tmp_path / "ratings.csv", reference="expert", by=by)
    assert found.plot().axes[-1].collections[0].get_offsets()[0, 0] == pytest.approx(2 / 3)
    assert [axes.get_title() for axes in found.plot_scores().axes] == ["warmth"]


@pytest.mark.parametrize("code", [99, 999, -99, -1, 88])
@pytest.mark.parametrize("share", [0.03, 0.2])
def test_a_code_for_no_answer_is_no_rating_however_common(printed, code, share):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, 60)
    sides = [pd.DataFrame({"item": range(60), "rater": name, "empathy": truth}) for name in ("ref", "other")]
    table = pd.concat(sides).assign(empathy=lambda rows: rows["empathy"].mask(rng.random(120) < share, code))
    assert printed(table, reference="ref").loc[0, ["icc_agreement", "scale"]].tolist() == [1, "1 to 5"]


def test_99_is_a_rating_on_a_scale_that_reaches_it_and_another_column_moves_no_scale(printed):
    rng = np.random.default_rng(0)
    columns = {
        "empathy": rng.integers(1, 6, 60),
        "slider": [99, *rng.integers(0, 101, 59)],
        "seconds": np.arange(60) * 9,
    }
    table = pd.concat(pd.DataFrame({"item": range(60), "rater": name, **columns}) for name in ("ref", "other"))
    rows = printed(table, reference="ref").set_index("metric")
    assert rows["scale"].fillna("").to_dict() == {"empathy": "1 to 5", "slider": "0 to 100", "seconds": ""}
    assert set(rows["n"]) == {60}

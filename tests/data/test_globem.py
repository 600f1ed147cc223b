import pandas as pd
import pytest
from support import studies
from support.studies import noted, save, series

from balmslab.data.datasets.globem import FEATURES, SLEEP_BY_SEGMENT, WAKING
from balmslab.data.readers import ingest
from balmslab.data.source import Source
from balmslab.errors import UserError


def read(root, **params):
    return ingest(Source(dataset="globem", data=str(root), **params))


@pytest.fixture
def first(tmp_path):
    """Cohort 1, with its surveys alone."""
    studies.globem(tmp_path, [1])
    for path in tmp_path.glob("*/FeatureData/*"):
        path.unlink()
    return tmp_path / "INS-W_1"


def test_signals_come_by_day_and_segment_and_never_from_norm_columns(tmp_path):
    studies.globem(tmp_path)
    cube = read(tmp_path, cohorts=[2])
    steps = pd.read_csv(tmp_path / "INS-W_2/FeatureData/steps.csv").iloc[0]
    feature = FEATURES["steps"][1]
    assert series(cube, "steps")["03-08"] == steps[f"{feature}:allday"]
    segments = [steps[f"{feature}:{name}"] for name in ("night", "morning", "afternoon", "evening")]
    assert cube.intraday["steps"][0, 0].to_numpy().tolist() == segments
    assert set(cube.daily) == set(FEATURES) == {"sleep_efficiency", *cube.intraday}
    assert all(values.min() > 0 for values in [*cube.daily.values(), *cube.intraday.values()])
    wearable = {name for name, channel in cube.channels.items() if channel.source == "wearable"}
    assert wearable == {"steps", "sleep_minutes", "sleep_efficiency"}
    assert cube.participants.to_dataframe().loc["INS-W_202"].tolist() == ["android", "2"]
    assert cube.default_target == "phq4_anxiety_EMA"


def test_a_night_moves_to_the_day_of_waking(first):
    columns = {f"{FEATURES['sleep_minutes'][1]}:allday": [400, 0, 420], WAKING: [500, 450.5, None]}
    columns[f"{SLEEP_BY_SEGMENT}:night"] = [1, 2, 3]
    save(first / "FeatureData/rapids.csv", {"pid": "INS-W_101", "date": studies.DAYS[:3], **columns})
    cube = read(first)
    assert series(cube, "sleep_minutes") == {"03-09": 400, "03-11": 420}
    assert [f"{time:%H:%M:%S}" for time in series(cube, "woke_at").values()] == ["07:30:30", "12:00:00"]
    assert cube.intraday["sleep_minutes"][0, :3, 0].to_numpy().tolist() == [1, 2, 3]


def test_cohort_1_has_no_phq4_and_says_so(first):
    cube = read(first)
    assert (cube.default_target, cube.scale("feel_anxious").max) == ("feel_anxious", 3)
    assert noted(cube, "warning: target: cohort 1 has no PHQ-4")
    with pytest.raises(UserError, match="Cohort 1 has no PHQ-4"):
        read(first, target="phq4_anxiety_EMA")
    with pytest.raises(UserError, match="cohort 3"):
        read(first, cohorts=[3])


def test_the_undocumented_scale_widens_to_hold_a_4(first):
    save(first / "SurveyData/dep_weekly.csv", {"pid": ["INS-W_101"], "date": "2021-03-08", "feel_anxious": 4})
    assert read(first).scale("feel_anxious").max == 4


def test_surveys_of_one_day_make_one_report(first):
    last = read(first).reports.to_dataframe().iloc[7]
    assert last[["negative_affect_EMA", "feel_anxious", "dep", "dep_endterm", "PSS_10items_POST"]].tolist() == [
        20,
        3,
        0,
        1,
        21,
    ]


def test_any_end_of_term_score_can_be_the_target(first):
    with pytest.raises(UserError, match="Give it as `scale`"):
        read(first, target="BRS_POST")
    cube = read(first, target="BRS_POST", scale={"min": 1, "max": 5, "step": 0.5})
    assert cube.reports["BRS_POST"].to_series().dropna().tolist() == [3, 4]


def test_the_public_sample(real_data):
    cube = read(real_data("globem"))
    assert cube.daily.sizes["participant"] == 40
    assert (cube.reports["phq4_anxiety_EMA"].count(), cube.reports["feel_anxious"].count()) == (41, 20)
    second = cube.participants["cohort"] == "2"
    assert (abs(cube.intraday["steps"].sum("slot") - cube.daily["steps"])[second] < 0.5).sum() == 375
    before_noon = cube.intraday["sleep_minutes"].sel(slot=[0, 1]).sum("slot", min_count=2)
    assert before_noon.to_series().corr(cube.daily["sleep_minutes"].to_series()) > 0.9

"""What a column of a study's own table may become, and what no system may see."""

import numpy as np
import pandas as pd
import pytest
from support.studies import noted, pasted, people, roles, series

import balmslab
from balmslab import Run, UserError
from balmslab.data.readers import ingest
from balmslab.data.source import Source


@pytest.fixture
def diary():
    rng = np.random.default_rng(1)
    keys = {"id": np.repeat(["p1", "p2"], 20), "date": np.tile(pd.date_range("2021-03-01", periods=20), 2)}
    return pd.DataFrame(keys | {"steps": rng.integers(2000, 15000, 40), "stress": rng.integers(1, 6, 40)})


def each(*values):
    return np.repeat(values, 20)


def everything_in(cube):
    return " ".join(
        [str(cube.tree.attrs), *(str(v.to_numpy()) for g in cube.tree.subtree for v in g.variables.values())]
    )


@pytest.mark.parametrize("own_file", [False, True])
def test_only_demographics_join_the_profile_and_nothing_that_identifies_is_stored(read, diary, own_file):
    private = {
        "full name": each("first person", "second person"),
        "e-mail": each("one@example.org", "two@example.org"),
        "birth date": each("1990-07-23", "1985-11-19"),
        "diagnosis": each("bipolar", "psychosis"),
        "mean": diary.groupby("id")["stress"].transform("mean"),
    }
    table = diary.assign(**private, Age=each(31, 45), sex=each("F", "M"), bmi=each("<19", "22"))
    content = {"diary.csv": diary, "people.csv": table.drop(columns=diary.columns[1:])} if own_file else table
    cube = read(content)
    assert cube.participants.to_dataframe().loc["p1"].to_dict() == {"age": 31, "bmi": "<19", "sex": "F"}
    assert not [
        value for value in ("first person", "example.org", "1990-07", "bipolar") if value in everything_in(cube)
    ]
    assert (list(cube.channels), list(cube.scales)) == (["steps"], ["stress"])
    assert list(read(content, profile=["diagnosis"]).participants) == ["diagnosis"]
    assert not list(read(content, profile=[]).participants)


def test_a_file_of_sensors_gives_neither_coordinates_nor_a_mean_of_the_label(read, diary):
    sensors = diary.drop(columns="stress").assign(noise=np.arange(40) * 1.5, m=each(2.15, 3.45), lat=np.arange(40) / 9)
    sensors = sensors.assign(steps_next_day=sensors["steps"].shift(-1), y=diary["stress"].shift(-1) * 12.5)
    files = {"diary.csv": diary.drop(columns="steps"), "watch.csv": sensors}
    assert set(read(files).channels) == {"steps", "noise"}
    assert set(read(files, sensors=["lat"]).channels) == {"lat"}
    assert set(read(files, ignore=["noise"]).channels) == {"steps"}


def test_a_fact_that_was_noted_late_is_in_no_earlier_prompt(read, diary):
    late = diary["date"] > "2021-03-15"
    table = diary.assign(status=np.where(late, "hospitalised", ""), weight=np.where(late, 70, np.nan))
    assert not list(read(table).participants)
    with pytest.raises(UserError, match=r"row 17, column status: 'hospitalised' was first noted after"):
        read(table, profile=["status"])
    cube = read({"diary.csv": diary, "ward.csv": "id,2021-03-16,2021-03-17 | p1,hospitalised,hospitalised"})
    assert not list(cube.participants)


def test_one_word_in_two_cases_is_one_trait(read, diary):
    table = diary.assign(group=["Control", *["control"] * 19, *["patient"] * 20])
    assert read(table, profile="group").participants["group"].to_numpy().tolist() == ["control", "patient"]


def test_other_answers_of_a_questionnaire_are_no_sensors_and_one_line_declares_those_that_are(read, diary):
    rng = np.random.default_rng(0)
    table = diary.assign(edgy=diary["stress"] * 17 + rng.integers(0, 20, 40), lux=rng.normal(300, 50, 40))
    cube = read(table)
    assert (list(cube.channels), roles(cube)["edgy"], roles(cube)["lux"]) == (["steps"], "left out", "left out")
    assert set(read(table, **pasted(cube.summary(), "sensors")).channels) == {"steps", "lux"}


def test_a_second_questionnaire_holds_no_sensors(read, diary):
    morning = diary[["id", "date"]].assign(rested=np.arange(40) % 5, how=np.arange(40) * 2.5)
    assert list(read({"evening.csv": diary, "morning.csv": morning}).channels) == ["steps"]


def test_a_declared_channel_that_predicts_too_well_draws_a_warning(read, diary):
    cube = read(diary.assign(readout=50.5 - 3 * diary["stress"] + np.arange(40) % 2), sensors=["readout"])
    assert cube.notes.query("action == 'warning'")["what"].tolist() == ["channel readout"]


def test_only_a_column_in_use_can_stop_a_run(read, diary):
    odd = {"step_goal": ["NO_GOAL", *["8000"] * 39], "pain": ["?", *"123" * 13], "lux": ["broken", *range(100, 139)]}
    watch = diary.drop(columns="stress").assign(**odd, again=np.arange(40)).rename(columns={"again": "LUX "})
    assert list(read({"diary.csv": diary, "watch.csv": watch}).channels) == ["steps"]
    watch = watch.drop(columns=["LUX ", "pain"])
    assert read({"diary.csv": diary, "watch.csv": watch}).daily["lux"].count() == 39
    with pytest.raises(UserError, match="row 2, column lux: 'broken'") as refusal:
        read({"diary.csv": diary, "watch.csv": watch}, sensors=["lux"])
    cube = read({"diary.csv": diary, "watch.csv": watch}, sensors=["lux"], **pasted(refusal.value, "missing"))
    assert series(cube, "lux")["03-02"] == 100


def test_a_table_that_nobody_needs_cannot_stop_it_and_a_broken_file_is_ignored_as_told(read, diary):
    files = {"diary.csv": diary, "visits.csv": "id,came,left | p1,2021-03-01,2021-03-02", "empty.csv": ""}
    assert noted(read(files), "^warning: tables left out: visits.csv has dates in")
    files["notes/todo.csv"] = 'a,b | "never closed'
    with pytest.raises(UserError, match="quotation mark") as refusal:
        read(files)
    assert read(files, **pasted(refusal.value, "ignore")).digest == read(diary).digest


@pytest.mark.parametrize("heading", ["TENSE/ANXIOUS", "How was today? (1-5)", "time", "Größe"])
def test_any_heading_can_be_the_target(diary, tmp_path, heading):
    diary.rename(columns={"stress": heading}).to_csv(tmp_path / "a.csv", index=False)
    run = Run(
        dataset="table", data=tmp_path / "a.csv", target=heading, scale=[1, 5], baselines=[], out=tmp_path / "run"
    )
    run.ingest()
    assert run.predict_baselines()["label"].tolist()[:40] == diary["stress"].tolist()


def test_a_watchs_unknown_columns_are_in_the_wearable_set(read, diary):
    watch = diary.drop(columns="stress").assign(minutesFairlyActive=np.arange(40) * 2, elevation=np.arange(40) * 3.1)
    cube = read({"diary.csv": diary.drop(columns="steps"), "fitbit.csv": watch})
    assert {channel.source for channel in cube.channels.values()} == {"wearable"}
    assert len(cube.channels) == 3


@pytest.mark.parametrize(
    ("cells", "params", "expected"),
    [
        (["Not at all", "Extremely", "a little"], {}, [1, 5, 2]),
        (["1 - calm", "2", "5 = tense"], {}, [1, 2, 5]),
        (["Not at all", "2", "Extremely"], {}, [1, 2, 5]),
        (["None", "Mild", "Severe"], {"scale": [0, 3]}, [0, 1, 3]),
        (
            ["Very good", "Bad", "Good"],
            {"scale": {"min": 1, "max": 5, "low": "very good", "high": "very bad"}},
            [1, 4, 2],
        ),
        (
            ["gar nicht", "sehr", "weiß nicht"],
            {"answers": {"Gar nicht": 1, "sehr": 5}, "missing": "weiß nicht"},
            [1, 5],
        ),
        (["3", "-99", "99.0"], {"missing": [99, -99]}, [3]),
        (["3", "#DIV/0!", "4"], {}, [3, 4]),
    ],
)
def test_answers(read, cells, params, expected):
    table = pd.DataFrame({"date": pd.date_range("2021-03-01", periods=3), "stress": cells})
    assert read(table, **params).reports["stress"].to_numpy().tolist() == expected


def test_unknown_words_and_codes_are_refused_with_the_line_that_settles_them(read):
    table = "date,stress | 2021-03-01,nie | 2021-03-02,oft"
    with pytest.raises(UserError, match="words") as refusal:
        read(table)
    numbered = dict(zip(pasted(refusal.value, "answers")["answers"], [1, 4], strict=True))
    assert read(table, answers=numbered).reports["stress"].to_numpy().tolist() == [1, 4]
    table = "date,steps,stress | 2021-03-01,999,999 | 2021-03-02,500,2"
    with pytest.raises(UserError, match="off the scale") as refusal:
        read(table)
    cube = read(table, **pasted(refusal.value, "missing"))
    assert (cube.reports["stress"].to_numpy().tolist(), series(cube, "steps")["03-01"]) == ([2], 999)


def test_the_dictionary_has_each_column_and_survives_saving(read, diary, tmp_path):
    cube = read(diary.assign(**{"Sleep (h)": 7.5, "note": "a", "age": 30}))
    cube.save(tmp_path / "cube.nc")
    table = balmslab.Cube.open(tmp_path / "cube.nc").dictionary.set_index("column")
    assert table["role"].to_dict() == {
        "stress": "target", "steps": "sensor", "Sleep (h)": "sensor", "age": "profile", "date": "key", "id": "key",
        "note": "left out",
    }  # fmt: skip
    assert table.loc["Sleep (h)", ["name", "unit"]].tolist() == ["sleep_minutes", "min"]
    assert "sleep_date" in table.loc["Sleep (h)", "known"]
    assert set(balmslab.simulate(people=2, days=9).dictionary["role"]) >= {"target", "sensor"}


def test_profile_narrows_any_datasets_and_an_old_cube_of_a_table_shows_only_demographics(diary, tmp_path):
    frames = {"daily": diary.rename(columns={"id": "participant"}).drop(columns="stress")}
    frames["reports"] = diary.rename(columns={"id": "participant"})
    traits = pd.DataFrame({"participant": ["p1", "p2"], "age": [30, 40], "email": ["a@example.org", "b@example.org"]})
    balmslab.build_cube("table", **frames, scales={"stress": balmslab.Scale(min=1, max=5)}, profiles=traits).save(
        tmp_path / "a.nc"
    )
    source = {"dataset": "cube", "data": str(tmp_path / "a.nc")}
    assert list(balmslab.Cube.open(tmp_path / "a.nc").participants) == ["age", "email"]
    assert list(ingest(Source(**source)).participants) == ["age"]
    assert list(ingest(Source(**source, profile="email")).participants) == ["email"]


def test_random_codes_that_differ_by_case_are_two_people(read):
    assert people(read("id,date,stress | aB3x,2021-03-01,3 | Ab3X,2021-03-02,3")) == ["Ab3X", "aB3x"]


@pytest.mark.parametrize(
    "path", ["{}/fitbit/daily.csv", "exports/{}.csv", "{}_steps_2021-03-01.csv", "watch {} (2).csv", "sub-{}/a.csv"]
)
@pytest.mark.parametrize("names", [("1", "2"), ("p01", "P02"), ("ann", "bo")])
def test_a_path_names_the_participant(read, path, names):
    files = {path.format(name): f"date,steps | 2021-03-01,{500 * at}" for at, name in enumerate([*names, "x9"], 1)}
    cube = read(files | {"diary.csv": " | ".join(["id,date,stress", *(f"{name},2021-03-01,3" for name in names)])})
    assert [series(cube, "steps", name) for name in names] == [{"03-01": 500}, {"03-01": 1000}]
    assert len(people(cube)) == 2


def test_so_it_does_where_no_file_has_a_column_for_that(read):
    def study(*files, **params):
        return read({file: f"date,stress | 2021-03-0{day},3" for day, file in enumerate(files, 1)}, **params)

    assert people(study("diary_p01.csv", "diary_p02.csv")) == people(study("p01/a.csv", "p02/a.csv")) == ["p01", "p02"]
    assert people(study("diary_2021-01.csv", "diary_2021-02.csv")) == people(study("jan.csv", "feb.csv")) == ["me"]
    with pytest.raises(UserError, match="no column says whose") as refusal:
        study("ann.csv", "bo.csv")
    assert people(study("ann.csv", "bo.csv", **pasted(refusal.value, "columns"))) == ["ann", "bo"]
    assert people(study("ann.csv", "bo.csv", columns={"participant": ""})) == ["me"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"watch.csv": "date,steps | 2021-03-01,500"}, "watch.csv has no participant column"),
        ({"watch.csv": "id,date,steps | 77,2021-03-01,500"}, "Nobody has both sensors and reports"),
        ({"p1/p2.csv": "date,steps | 2021-03-01,500"}, "could be p1 or p2's"),
    ],
)
def test_sensors_of_nobody_are_refused(read, diary, files, message):
    with pytest.raises(UserError, match=message):
        read(files | {"diary.csv": diary.drop(columns="steps")})


def test_a_column_that_may_or_may_not_be_the_participant_is_asked_about(read):
    rows = [f"2021-03-0{day} {hour}:00,{who},3" for day in (1, 2, 3) for hour, who in ((10, "home"), (18, "work"))]
    with pytest.raises(UserError, match="participant could be where") as refusal:
        read(table := " | ".join(["timestamp,where,stress", *rows]))
    assert people(read(table, **pasted(refusal.value, "columns"))) == ["home", "work"]


def test_of_two_columns_on_sleep_the_one_that_states_its_unit_is_taken(read):
    cube = read("date,sleep_duration,minutesAsleep,stress | 2021-03-01,28800000,420,3")
    assert (series(cube, "sleep_minutes"), roles(cube)["sleep_duration"]) == ({"03-01": 420}, "left out")


def test_a_lone_column_of_values_takes_its_files_name(read):
    files = {
        f"{name}.csv": f"dateTime,value | 2021-03-01,{value}" for name, value in (("steps_2021", 900), ("lux", 31.5))
    }
    cube = read(files | {"diary.csv": "date,stress | 2021-03-01,3"})
    assert (series(cube, "steps"), series(cube, "lux")) == ({"03-01": 900}, {"03-01": 31.5})


def test_devices_may_name_people_by_a_longer_name_or_by_another_column_of_the_diary(read):
    diary = "user_id,alias,date,stress | 901,p01,2021-03-01,3 | 902,p02,2021-03-01,3"
    watch = "id,date,steps | p01_left wrist_012345,2021-03-01,500"
    assert series(read({"diary.csv": diary, "watch.csv": watch}), "steps", "p01") == {"03-01": 500}
    assert series(read({"diary.csv": diary, "p02.csv": "date,steps | 2021-03-01,700"}), "steps", "p02") == {
        "03-01": 700
    }


def test_a_copy_of_the_diary_among_the_data_is_no_sensor(read, diary, tmp_path):
    table = diary.rename(columns={"stress": "how"}).assign(how=np.arange(40) * 2, other=np.arange(40) * 1.5)
    table.drop(columns="steps").to_csv(tmp_path / "reports.csv", index=False)
    cube = read(table, target="how", scale=[0, 100], reports=str(tmp_path / "reports.csv"))
    assert (list(cube.channels), cube.reports["how"].count()) == (["steps"], 40)


def test_a_column_in_another_unit_than_it_is_named_is_refused(read, diary):
    table = diary.assign(asleep_for=27000)
    with pytest.raises(UserError, match="27000 min on a typical day") as refusal:
        read(table, columns={"sleep_minutes": "asleep_for"})
    assert set(series(read(table, **pasted(refusal.value, "columns")), "sleep_minutes").values()) == {450}


def test_an_opening_hr_is_a_heart_rate_and_no_unit(read):
    cube = read("date,HR_REM,hours_of_sleep,stress | 2021-03-01,61,7,3")
    assert (list(cube.channels), roles(cube)["HR_REM"]) == (["sleep_minutes"], "left out")


def test_a_full_stop_makes_no_new_person_and_a_demographic_is_no_id(read):
    assert people(read("id,date,stress | ana.,2021-03-01,3 | ana,2021-03-02,3 | ana,2021-03-03,3")) == ["ana"]
    with pytest.raises(UserError, match="the participant could be sex"):
        read("sex,date,stress | f,2021-03-01,3 | f,2021-03-02,3 | m,2021-03-01,3 | m,2021-03-02,3")

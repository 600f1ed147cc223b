import numpy as np
import pandas as pd
import pytest
from support.studies import noted, people, roles, save, series

from balmslab.errors import UserError


@pytest.fixture
def wide():
    rng = np.random.default_rng(1)
    keys = {"Subject ID": np.repeat(["007", "012"], 20), "Day": np.tile(pd.date_range("2021-03-01", periods=20), 2)}
    sensors = {"Step Count": rng.integers(2000, 15000, 40), "Skin temp": rng.normal(33, 1, 40).round(2)}
    return pd.DataFrame(keys | sensors | {"Stress": rng.integers(1, 6, 40)})


def test_three_params_are_enough_and_each_guess_is_noted(read, wide):
    cube = read(wide)
    assert people(cube) == ["007", "012"]
    assert set(cube.channels) == {"skin_temp", "steps"}
    assert cube.daily["steps"].to_numpy().ravel().tolist() == wide["Step Count"].tolist()
    assert cube.reports["stress"].to_numpy().tolist() == wide["Stress"].tolist()
    assert cube.reports["time"].isnull().all()
    assert cube.dictionary.set_index("column")["name"][["Subject ID", "Day"]].tolist() == ["participant", "date"]
    assert not noted(cube, "^warning")


def test_every_layout_and_format_gives_one_cube(read, wide, tmp_path):
    sensors, reports = wide.drop(columns="Stress"), wide[["Subject ID", "Day", "Stress"]]
    save(tmp_path / "reports.csv", reports.astype({"Subject ID": int}))  # a spreadsheet dropped the zeros
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, frame in {"About": pd.DataFrame({"Read me": ["Hello"]}), "Watch": sensors, "Diary": reports}.items():
            frame.to_excel(book, sheet_name=name, index=False)
    for person, rows in wide.groupby("Subject ID"):
        save(tmp_path / f"each/{person}.csv", rows)
    cubes = [
        read(wide.melt(["Subject ID", "Day"]).sample(frac=1, random_state=0)),
        read(wide.melt(["Subject ID", "Day", "Stress"])),
        read(wide.melt(["Subject ID", "Day"], var_name="k", value_name="v"), columns={"variable": "k", "value": "v"}),
        read(wide.melt(["Subject ID", "Day"], var_name="what", value_name="amount")),
        read(wide.rename(columns={"Subject ID": "Name"})),
        read(wide.set_index(["Subject ID", "Day"]), "study.parquet"),
        read(wide[wide.columns[::-1]].rename(columns={"Subject ID": "who", "Day": "when"})),
        read(sensors, reports=str(tmp_path / "reports.csv")),
        read(name="book.xlsx"),
        read(name="each"),
    ]
    assert [cube.digest for cube in cubes] == [read(wide).digest] * len(cubes)


def test_another_self_report_is_an_item_and_not_a_sensor(read, wide):
    extra = {"PHQ-9 total": np.arange(40) % 27, "coffee": np.arange(40) % 4, "Age": np.repeat([31, 45], 20)}
    table = wide.assign(**extra, comment=list("abcd") * 10, week=np.arange(40) // 7)
    cube = read(table)
    assert set(cube.channels) == {"steps", "skin_temp"}
    assert {item: scale.max for item, scale in cube.scales.items()} == {"stress": 5, "coffee": 3, "phq_9_total": 26}
    assert cube.participants["age"].to_numpy().tolist() == [31, 45]
    assert roles(cube)["comment"] == roles(cube)["week"] == "left out"

    cube = read(table, sensors=["coffee", "steps"], items={"phq": [0, 27]}, columns={"phq": "PHQ-9 total"})
    assert (set(cube.channels), set(cube.scales), cube.scale("phq").max) == ({"coffee", "steps"}, {"stress", "phq"}, 27)
    assert roles(cube)["Skin temp"] == "left out"


def test_numbered_people_under_an_unknown_heading_are_told_apart(read, wide):
    assert people(read(wide.astype({"Subject ID": int}).rename(columns={"Subject ID": "Nr"}))) == ["12", "7"]


def test_one_person_with_a_yes_or_no_target(read):
    cube = read("id,date,steps,migraine | 1,2021-03-01,5000,yes | 2,2021-03-03,700,No", target="migraine", scale=[0, 1])
    assert (people(cube), cube.reports["migraine"].to_numpy().tolist()) == (["me"], [1, 0])
    assert series(cube, "steps") == {"03-01": 5000, "03-03": 700}


@pytest.mark.parametrize(
    ("heading", "cell", "channel", "value"),
    [
        ("Sleep (h)", "7.5", "sleep_minutes", 450),
        ("sleep", "7.5", "sleep_minutes", 450),
        ("Sleep duration", "7:30", "sleep_minutes", 450),
        ("TotalMinutesAsleep", "450", "sleep_minutes", 450),
        ("Sleep duration", "7h 30min", "sleep_minutes", 450),
        ("total_sleep_duration", "27000", "sleep_minutes", 450),
        ("sleep efficiency", "0.93", "sleep_efficiency", 93),
        ("Total Sleep Time (TST)", "450", "sleep_minutes", 450),
        ("Step Count (count)", "900", "steps", 900),
        ("RHR", "58", "resting_hr", 58),
        ("Screen time (hours)", "2", "screen_minutes", 120),
    ],
)
def test_known_channels_take_the_vocabularys_name_and_unit(read, heading, cell, channel, value):
    assert series(read(f"date,{heading},stress | 2021-03-01,{cell},3"), channel) == {"03-01": value}


def test_sleep_is_known_on_waking_or_else_at_noon(read):
    cube = read("date,time,wake time,sleep_minutes,stress | 2021-03-01,8:30 PM,6:45,400,3 | 2021-03-02,,,410,3")
    known = series(cube, cube.daily["sleep_minutes"].attrs["known_at"])
    assert [f"{time:%H:%M}" for time in known.values()] == ["06:45", "12:00"]
    assert cube.reports["time"].to_series().tolist() == [pd.Timestamp("2021-03-01 20:30"), pd.NaT]


def test_timestamped_readings_make_local_days_and_half_hours(read):
    rows = ["22:00Z,100,60,30,", "22:10Z,50,70,,2", "23:30Z,7,80,20,4"]
    table = " | ".join(["timestamp,steps,heart_rate,sleep_minutes,stress", *(f"2021-03-01T{row}" for row in rows)])
    with pytest.raises(UserError, match="Set `timezone`"):
        read(table)
    cube = read(table, timezone="Europe/Oslo")
    assert (series(cube, "steps"), series(cube, "heart_rate")) == (
        {"03-01": 150, "03-02": 7},
        {"03-01": 65, "03-02": 80},
    )
    assert cube.intraday["steps"][0, 0].to_series().dropna().to_dict() == {46: 150}
    assert cube.reports["date"].dt.day.to_numpy().tolist() == [1, 2]


def test_sleep_in_pieces_belongs_to_the_day_of_waking(read):
    rows = ["2021-03-01 23:00,50,", "2021-03-02 01:00,60,", "2021-03-02 02:00,55,3"]
    assert series(read(" | ".join(["timestamp,sleep_minutes,stress", *rows])), "sleep_minutes") == {"03-02": 165}


def test_a_daily_total_beside_each_of_several_reports_counts_once(read):
    cube = read("timestamp,steps,stress | 2021-03-01 09:00,8000,2 | 2021-03-01 18:00,8000,4")
    assert (series(cube, "steps"), cube.intraday, cube.reports.sizes["report"]) == ({"03-01": 8000}, None, 2)


def test_one_slip_among_repeated_totals_does_not_turn_them_into_sums(read):
    rows = [f"2021-03-0{day} {hour}:00,8000,2" for day in (1, 2, 3) for hour in (10, 18)]
    with pytest.raises(UserError, match="row 8, column steps: '800' differs from row 6"):
        read(" | ".join(["timestamp,steps,stress", *rows, "2021-03-03 20:00,800,2"]))


def test_slips_that_need_not_stop_a_run_are_warned_of(read, wide):
    wide.loc[3, "Step Count"], wide.loc[4, "Skin temp"] = -1, -999
    wide.loc[5, "Day"] = pd.Timestamp("2012-03-06")
    cube = read(wide.assign(mood=[9] + [3] * 39), items={"mood": [1, 5]})
    assert cube.daily["steps"].count() == cube.daily["skin_temp"].count() == cube.reports["mood"].count() == 39
    assert noted(cube, "^dropped: values of (?:Step Count|Skin temp|steps)") == 2
    for warning in ("row 2, column mood", "2012-03-06"):
        assert noted(cube, f"^warning.*{warning}")


def test_ids_differing_by_case_are_one_person_but_7_beside_007_is_not(read):
    rows = [f"{person},2021-03-0{day},3" for day, person in enumerate(["P1", "p1", "P1", "7", "007"], 1)]
    assert people(read(" | ".join(["user,date,stress", *rows]))) == ["007", "7", "P1"]


@pytest.mark.parametrize(
    ("content", "params", "message"),
    [
        ("date,stress | 2021-03-01,3", {"scale": None}, "needs `target`.*`scale`"),
        ("date,stres | 2021-03-01,3", {}, "Did you mean 'stres'"),
        ("date,steps,Steps,stress | 2021-03-01,1,2,3", {}, "2 columns named"),
        ("date,stress | 2021-03-01,2.5", {}, "off the scale of 1 to 5, whose `step` is 1"),
        ("date,steps,Step count | 2021-03-01,3,3", {"target": "steps"}, "a sensor of that name"),
        ("date,stress", {}, "no table with rows"),
        ("date,stress,steps | 2021-03-01,,5", {}, "holds no answers"),
        ("id,stress | a,3", {}, "no column of dates"),
        ("a,b,stress | 2021-03-01,2021-03-02,3", {}, "dates in a, b"),
        ("date,stress | 03/04/2021,3", {}, "`date_order`"),
        ("date,stress | 2021-03-01,3", {"columns": {"participant": "who"}}, "Unknown column 'who'"),
        ("date,stress | 2021-03-01,3", {"sensors": ["steps"]}, "Unknown column 'steps'"),
        ("date,stress | 2021-03-01,3", {"sensors": ["stress"]}, "cannot be in `sensors`"),
        ("id,date,stress | a,2021-03-01,3 | ,2021-03-02,3", {}, "row 3, column id: a blank"),
        ("date,hrv,stress | 2021-03-01,33.5,3 | 2021-03-02,broken,3", {}, "row 3, column hrv: 'broken'"),
        (
            "date,steps,stress | 2021-03-01,500,3 | 2021-03-01,600,3",
            {},
            "row 3, column steps: '600' differs from row 2",
        ),
        ("date,sleep_h,sleep_min,stress | 2021-03-01,7,400,3", {}, "420 by sleep_h .* 400 by sleep_min"),
    ],
)
def test_a_mistake_is_named(read, content, params, message):
    with pytest.raises(UserError, match=message):
        read(content, **params)

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balmslab.data.notes import Notes
from balmslab.data.raw import cells, dates, numbers, reading
from balmslab.data.raw.folders import open_folder
from balmslab.data.source import Source
from balmslab.errors import UserError


@pytest.fixture
def read(tmp_path):
    def sheet(content=None, name="a.csv", **params):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_folder(tmp_path / name) as folder:
            return reading.read_sheet(folder.files[0], Source(**params), Notes(), ["id", "x"])

    return sheet


def column(*values, separator=";"):
    return "\n".join([f"id{separator}x", *(f'p{at}{separator}"{value}"' for at, value in enumerate(values))])


@pytest.mark.parametrize(
    "content",
    [
        "id,x\r007,1.5\rZoë,2",
        "sep=;\nid;x\n007;1,5\nZoë;2\n;\n",
        "# Exported: 2021-03-01, by, some, long, tool\nWho,What\nid,x\n007,1.5\n   \nZoë,2\n",
        'id | x |\n007 | "1.5"|\nZoë | 2 |\n',
        "Unnamed: 0,ID,X\n0,007,1.5\nUnnamed: 0,ID,X\n1,Zoe\u0308,2\n2,Total,3.5\n",
        "id,x\n007,1.5\nZoë,2".encode("utf-16-be"),
        "id,x\n007,1.5\nZoë,2".encode("utf-32"),
    ],
)
def test_one_table_in_many_forms(read, content):
    sheet = read(content)
    assert dict(zip(sheet.ids("id"), sheet.numbers("x"), strict=True)) == {"007": 1.5, "Zoë": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv is empty"),
        ("1,2\n3,4", "no row of column names"),
        ("id,x\np,1,5\n", "row 2 has 3 cells under a header of 2"),
        ('id,x\np,1\n"q,2\nr,3\n', "line 3: a quotation mark"),
        ("id,x,X\np,1,2", "2 columns named 'x'"),
        ("id,y\np,1", "no column named 'x'"),
        ("Title\n\nid,x\np,1\n\nq,about 2\nr,inf", r"a.csv, row 6, column x: 'about 2' \(and 1 more\) is not a number"),
        ("id,x\np,yes\nq,no\nr,maybe", "row 4, column x: 'maybe'"),
        (column("1.234", "12"), "row 2.*Set `decimal`"),
        (column("1.234", "1.5", "1,5"), "row 2.*Set `decimal`"),
        (b"\x81\x8d\x90\xff" * 9, "not text"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"PAR1 cut short", "not a readable Parquet"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content).numbers("x")


@pytest.mark.parametrize(
    ("content", "params", "expected"),
    [
        (column("1.234", "0.5"), {}, [1.234, 0.5]),
        (column("1.234", "2,5"), {}, [1234, 2.5]),
        (column("1.234", "12"), {"decimal": ","}, [1234, 12]),
        (column("1,234", "12", separator=","), {}, [1234, 12]),
        (column("1,234", "7,5", separator=","), {}, [1.234, 7.5]),
        ("id;x;y\np;1.234;7,5", {}, [1234]),
        (column("1\xa0234,5", "1'234", "\u22122", "93 %", "\uff17", "1E3"), {}, [1234.5, 1234, -2, 93, 7, 1000]),
        (column("NA", "n/a", "NULL", "-", "3"), {}, [np.nan] * 4 + [3]),
        (column("Yes", "no", "TRUE", "0"), {}, [1, 0, 1, 0]),
    ],
)
def test_numbers(read, content, params, expected):
    np.testing.assert_array_equal(read(content, **params).numbers("x"), expected)


def test_ids_are_kept_as_written_unless_a_spreadsheet_has_spoilt_them(read):
    assert read(column("007", "NA", "1e5")).ids("x").tolist() == ["007", "NA", "1e5"]
    with pytest.raises(UserError, match=r"row 3.*shortened"):
        read(column("123", "1.23457E+11")).ids("x")


def test_a_count_has_no_decimals(read):
    assert read(column("8.123", "950")).numbers("x", whole=True).tolist() == [8123, 950]


@given(st.decimals(-(10**9), 10**9, places=2))
def test_a_number_reads_back_under_its_own_mark(value):
    english = f"{value:,}"
    both = numbers.readings(pd.Series([english, english.translate(str.maketrans(".,", ",."))]))
    assert both["."][0] == both[","][1] == float(value)


def test_stored_numbers_are_never_ambiguous(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "x"], [7, 1.234], [8, "7,5"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    pd.DataFrame({"id": [7.0, 8.0], "x": np.float32([1.234, 7.5])}).to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        sheet = read(name=name)
        assert (sheet.ids("id").tolist(), sheet.numbers("x").tolist()) == (["7", "8"], [1.234, 7.5])


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        *(
            (day, "2021-03-14")
            for day in ["2021/3/14", "14/03/2021", "3/14/21", "14-Mar-21", "Sun, March 14th, 2021", "20210314", "44269"]
        ),
        ("04.03.2021", "2021-03-04"),
        ("44269,75", "2021-03-14 18:00"),
        ("3/14/2021 12:05 AM", "2021-03-14 00:05"),
        ("14 Oct 2021 at 8:30 p.m.", "2021-10-14 20:30"),
        ("2021-03-14T08:00:01.25+05:30", "2021-03-14 02:30:01.25"),
        ("2021-03-14 08:00:00-0500", "2021-03-14 13:00"),
        ("2021-03-14 08:00:00+01", "2021-03-14 07:00"),
        ("1615708800", "2021-03-14 08:00"),
        ("1615708800123", "2021-03-14 08:00:00.123"),
    ],
)
def test_dates(read, spelling, expected):
    assert read(column(spelling)).times("x").item() == pd.Timestamp(expected)


@given(
    st.datetimes(pd.Timestamp("1990").to_pydatetime(), pd.Timestamp("2060").to_pydatetime()),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%A %d %B %Y %I:%M:%S %p"]),
)
def test_a_time_reads_back(time, form):
    assert dates.readings(pd.Series([f"{time:{form}}"]), None)["dmy"][0] == time.replace(microsecond=0)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2021", "03/05/2021"], "row 2.*Set `date_order`"),
        (["13/04/2021", "14/04/2021", "04/15/2021"], "row 4.*other way round"),
        (["2021-02-30"], "is not a date"),
        (["2021-02-03 25:00"], "is not a date"),
        (["March 2021"], "is not a date"),
        (["1.61571E+09"], "is not a date"),
        (["2021-03-01", "0221-03-02"], "row 3.*year mistyped"),
        (["2021-03-01", "2021-03-02", "1921-03-03"], "row 4.*year mistyped"),
    ],
)
def test_doubtful_dates_are_refused(read, values, message):
    with pytest.raises(UserError, match=message):
        read(column(*values)).times("x")


@pytest.mark.parametrize(("order", "expected"), [("dmy", "2005-04-03"), ("mdy", "2005-03-04"), ("ymd", "2003-04-05")])
def test_date_order_settles_it(read, order, expected):
    assert read(column("03/04/05"), date_order=order).times("x").item() == pd.Timestamp(expected)


def test_local_times(read):
    def clock(*values, **params):
        return read(column(*values), **params).local_times("x")["clock"].dt.strftime("%d %H:%M").tolist()

    changes = ["2021-03-28T00:30Z", "2021-03-28T01:30Z", "2021-10-31T00:30Z", "2021-10-31T01:30Z"]
    assert clock(*changes, timezone="Europe/Oslo") == ["28 01:30", "28 03:30", "31 02:30", "31 02:30"]
    assert clock("2021-03-28 02:30", timezone="Europe/Oslo") == ["28 02:30"]  # local already, though it never came
    assert clock("2021-03-01 23:30", timezone="Europe/Oslo", utc=True) == ["02 00:30"]
    assert clock("2021-03-01T23:30-06:00") == ["01 23:30"]
    assert clock("2021-03-01T00:00Z", timezone="America/Denver") == ["01 00:00"]
    with pytest.raises(UserError, match=r"in UTC. Set `timezone`"):
        clock("2021-03-01T23:30Z")


def test_rows_without_a_date_are_dropped_aloud_unless_they_hold_data_under_a_word(read):
    sheet = read("x,steps\nyyyy-mm-dd,count\n2021-03-01,5\n,6\nMarch 2 2021,\nExported by us,\n").dated("x")
    assert sheet.cells.index.tolist() == [3, 5]
    assert sheet.notes.records()[0]["why"] == "no date in rows 2, 4, 6"
    with pytest.raises(UserError, match="row 3, column x: 'yesterday' is not a date"):
        read("x,steps\n2021-03-01,5\nyesterday,6").dated("x").times("x")


def test_a_short_row_leaves_a_warning(read):
    assert [note["action"] for note in read("id,x,y\np,1,2\nq,1").notes.records()] == ["warning"]


def test_rows_keep_their_numbers_across_chunks(read, monkeypatch):
    monkeypatch.setattr(cells, "_CHUNK_CELLS", 20)
    with pytest.raises(UserError, match="row 102, column x"):
        read(column(*range(100), "many")).numbers("x")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_a_table_over_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 10)
    with pytest.raises(UserError, match="over the limit"):
        read(column(*range(10)))

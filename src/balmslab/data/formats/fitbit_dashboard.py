"""The CSV file of fitbit.com's dashboard: titled sections one under another. A night is dated by its End Time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath

from balmslab.data.formats.form import Form, has
from balmslab.data.raw.cells import Grid
from balmslab.data.raw.sheets import Sheet

NAME = "Fitbit's dashboard"
_WANTED = ("activities", "sleep")
_TITLES = (*_WANTED, "body", "foods", "food log")


def sections(grid: Grid) -> Iterator[Grid]:
    """The sections on activity and sleep of such a file, or any other grid as it is."""
    head = list(islice(grid.rows, 2))
    rows = chain(head, grid.rows)
    if len(head) < 2 or not _title(head[0]) or head[1][:1] not in (["Date"], ["Start Time"]):
        yield replace(grid, rows=rows)
        return
    whole = list(rows)
    starts = [at for at, row in enumerate(whole) if _title(row)]
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        if (title := _title(whole[start])) in _WANTED or len(starts) == 1:
            own = iter(whole[start + 1 : stop])
            yield replace(grid, label=f"{grid.label}, {title}", rows=own, first=grid.first + start + 1)


def forms(sheet: Sheet, path: PurePosixPath) -> list[Form] | None:
    if has(sheet, "Start Time", "End Time", "Minutes Asleep", "Minutes Awake"):
        roles = {"date": "End Time", "bed_time": "Start Time", "wake_time": "End Time"}
        return [Form(sheet, NAME, "device", roles)]
    if has(sheet, "Date", "Calories Burned", "Steps", "Minutes Sedentary"):
        return [Form(sheet, NAME, "device", {"date": "Date"})]
    return None


def _title(row: list[str]) -> str:
    first, *others = [cell.strip().lower() for cell in row] or [""]
    return first if first.rstrip(" 0123456789") in _TITLES and not any(others) else ""

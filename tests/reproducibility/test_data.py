import numpy as np
import pytest
import xarray as xr

from balmslab import Cube, simulate
from balmslab.reproducibility.data import cube_edits

CUBE = simulate(people=3, days=10)
PEOPLE = list(CUBE.daily.indexes["participant"])


def edited(edit):
    groups = {node.path: node.to_dataset(inherit=False).copy(deep=True) for node in CUBE.tree.subtree}
    return Cube(xr.DataTree.from_dict(groups | (edit(groups) or {})))


def blank_a_day(groups):
    groups["/daily"]["steps"][1, np.flatnonzero(groups["/daily"]["steps"][1].notnull())[0]] = np.nan


def change_units(groups):
    groups["/daily"]["steps"].attrs["units"] = "thousands"


def drop_the_first_report(groups):
    return {"/reports": groups["/reports"].isel(report=slice(1, None))}


def drop_a_person(groups):
    kept = {path: groups[path].isel(participant=[0, 1]) for path in ("/daily", "/intraday", "/participants")}
    return kept | {
        "/reports": groups["/reports"].isel(report=groups["/reports"]["participant"].to_numpy() != PEOPLE[2])
    }


@pytest.mark.parametrize(
    ("edit", "told", "untouched"),
    [
        (blank_a_day, "1 value of 1 participant changed, in steps", [0, 2]),
        (drop_the_first_report, "of 1 participant changed, in reported stress", [1, 2]),
        (drop_a_person, "only A has 1 participant", [0, 1]),
        (change_units, "the units, scale or meaning of steps changed", []),
        (lambda groups: {"/daily": groups["/daily"].drop_vars("resting_hr")}, "only A has resting_hr", []),
    ],
)
def test_an_edit_is_found_and_laid_to_the_right_people(edit, told, untouched):
    edits = cube_edits(CUBE, edited(edit))
    assert told in edits.summary
    assert edits.untouched == {PEOPLE[number] for number in untouched}


def test_cubes_with_nobody_in_common():
    def rename(groups):
        return {
            p: g.assign_coords(participant=g["participant"].str.upper() + "x") for p, g in groups.items() if p != "/"
        }

    edits = cube_edits(CUBE, edited(rename))
    assert (edits.summary, edits.untouched) == ("only A has 3 participants; only B has 3 participants", set())

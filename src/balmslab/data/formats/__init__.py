"""The exports of devices, apps and survey tools, one file each. docs/exports.md says how each is read.

A module for a kind of table has ``forms(sheet, path)``, which is None for a table that is not its own. One for a
kind of JSON file has ``tables(document)``. One that reads whole files into days has ``claims(files)`` and ``feeds``.
"""

from collections.abc import Iterable

from balmslab.data.formats import (
    apple_health,
    day_columns,
    fitabase,
    fitbit_account,
    fitbit_dashboard,
    garmin,
    ggir,
    mpath,
    oura,
    qualtrics,
    rapids,
    redcap,
    whoop,
)
from balmslab.data.raw.cells import Grid

EXPORTS = (fitbit_account, apple_health)
DOCUMENTS = (oura, garmin)
TABLES = (
    apple_health,
    fitbit_account,
    fitbit_dashboard,
    fitabase,
    oura,
    garmin,
    whoop,
    rapids,
    ggir,
    qualtrics,
    redcap,
    mpath,
    day_columns,
)


def sections(grid: Grid) -> Iterable[Grid]:
    """The tables of a file whose header is not simply one row."""
    return fitbit_dashboard.sections(qualtrics.with_one_header(grid))

"""An order of a study's participants that does not depend on what they are called."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.cube import Cube

_MOST_CHANNELS = 16


def canonical_ranks(cube: Cube) -> NDArray[np.intp]:
    """Each participant's place by the time of their first report, then their readings day by day, then their answers.

    Folds are dealt in this order. The earliest data that differ decide it, so later ones move nobody.
    """
    daily, reports = cube.daily, cube.reports
    people = daily.indexes["participant"]
    readings = [daily.variables[name].values for name in sorted(map(str, daily))[:_MOST_CHANNELS]]
    stamps = [reports[name].to_numpy().astype("datetime64[s]").astype(np.int64) for name in ("date", "time")]
    answers = np.column_stack([*stamps, *(reports[name].to_numpy() for name in sorted(cube.scales))])
    rows = pd.Series(0, reports["participant"].to_numpy()).groupby(level=0).indices

    def key(person: int) -> tuple[bytes, ...]:
        own = answers[rows.get(people[person], [])]
        own = own[np.lexsort(own.T[::-1])]
        return _ordered(own[:1, :2]), _ordered(np.transpose([series[person] for series in readings])), _ordered(own)

    return np.argsort(sorted(range(len(people)), key=key))


def _ordered(values: NDArray[np.float64]) -> bytes:
    """Bytes that sort as the values do, where none is negative."""
    return np.where(np.isnan(values), np.inf, values + 0.0).astype(">f8").tobytes()

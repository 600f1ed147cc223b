"""A profile as numbers."""

import numpy as np
import pandas as pd

from balmslab.baselines.features.reports import or_zero
from balmslab.baselines.features.sensors import LIMIT
from balmslab.cases.arrays import Array


class Traits:
    """Each numeric trait, and each word that two training people share, in standard deviations between people.

    An unknown trait is 0, which is everybody's mean.
    """

    def __init__(self, profiles: pd.DataFrame) -> None:
        people = profiles[~profiles.index.duplicated()]
        self._columns: list[tuple[str, str | None]] = []
        for name, values in sorted((str(name), values) for name, values in people.items()):
            counts = values.value_counts()
            words = [None] if pd.api.types.is_numeric_dtype(values) else sorted(counts.index[counts > 1])
            self._columns += [(name, word) for word in words]
        known = pd.DataFrame(self._values(people))
        self._mean, self._sd = known.mean().to_numpy(), known.std().replace(0, np.nan).to_numpy()

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self._columns]

    def read(self, profiles: pd.DataFrame) -> Array:
        return or_zero((self._values(profiles) - self._mean) / self._sd).clip(-LIMIT, LIMIT)

    def _values(self, profiles: pd.DataFrame) -> Array:
        values = np.full((len(profiles), len(self._columns)), np.nan)
        for place, (name, word) in enumerate(self._columns):
            if name in profiles:
                own = profiles[name]
                number = pd.to_numeric(own, errors="coerce") if word is None else (own == word).where(own.notna())
                values[:, place] = number.to_numpy(float)
        return values

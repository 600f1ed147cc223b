"""The design matrix of the sensors: the columns that each channel offers a regression."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balmslab.baselines.features.reports import or_zero
from balmslab.baselines.features.sensors import KEPT, LATEST, LOG, PLAIN, RECENT, WHOLE, Norms, Tables
from balmslab.cases.arrays import Array
from balmslab.cases.batch import Batch

_LAGS = 14
_MAIN = (range(1), range(1, 2), range(2, 3), range(3, 7))  # in days before the window's last
_SPANS = (*_MAIN, range(3), range(7), *(range(lag, lag + 1) for lag in range(3, _LAGS)))
_CURVED = [0, 1, 2, LATEST]
_TAIL, _MEAN_SIZE = 0.16, 0.8  # of a standard normal variable: its share above 1, and its mean absolute value
_BLOCK_VALUES, _MOST_KEPT = 500_000, 10_000_000  # a matrix of no more values than the second is made only once


class Column(NamedTuple):
    """``days`` are those that it rests on, counted back. Many faint effects are fitted within each ``group``."""

    days: range | None  # None for the whole window
    group: int = 0


COLUMNS = [
    *(Column(span, group=1 if span in _MAIN else 0) for span in _SPANS),  # mean deviations
    *(Column(span, group=2) for span in _MAIN),  # the same in the logarithmic view
    *[Column(None)] * (WHOLE + 1 - LATEST),
    # For thresholds and U shapes: a deviation's size, and whether a value is high or low among everybody's.
    *[Column(None if lag == LATEST else range(lag, lag + 1)) for lag in _CURVED] * 3,
    Column(range(7)),  # how much the values vary
    *[Column(range(0))] * 2,  # whether each of the last two is missing
]
_LINEAR = {PLAIN: slice(len(_SPANS)), LOG: slice(len(_SPANS), len(_SPANS) + len(_MAIN))}


class Design:
    """Cases by channels by ``COLUMNS``, made a block of channels at a time. A missing value deviates by nothing."""

    def __init__(self, tables: Tables, norms: Norms, batch: Batch) -> None:
        self.tables, self._norms, self._daily = tables, norms, batch.daily_channels
        is_slots = np.arange(tables.shape[1])[:, None] >= batch.daily_channels
        self._shown = is_slots | (np.arange(_LAGS) < batch.lookback)  # channels by lags
        values = max(len(tables) * len(COLUMNS), 1)  # of a channel
        self._block, self._whole = max(_BLOCK_VALUES // values, 1), np.empty(0)
        if values * tables.shape[1] <= _MOST_KEPT:
            self._whole = np.hstack([block for _, block in self._blocks(np.arange(tables.shape[1]))])

    def blocks(self) -> Iterator[Tables]:
        """Cases by columns, channel after channel."""
        for _, block in self._blocks(np.arange(self.tables.shape[1])):
            yield block.reshape(len(block), -1)

    def take(self, columns: NDArray[np.intp]) -> Tables:
        """Cases by these of ``blocks``' columns, which are in rising order."""
        channel, column = np.divmod(columns, len(COLUMNS))
        parts = [np.empty((len(self.tables), 0), np.float32)]
        for channels, block in self._blocks(np.unique(channel)):
            inside = np.isin(channel, channels)
            parts.append(block[:, np.searchsorted(channels, channel[inside]), column[inside]])
        return np.hstack(parts)

    def earlier_effects(self, slopes: Array, rows: NDArray[np.intp]) -> Array:
        """Rows by days back: what the daily channels' linear columns added then, for channels-by-columns slopes."""
        channels = np.flatnonzero(slopes[: self._daily].any(axis=1))
        tables, effects = self.tables[np.ix_(rows, channels)], np.zeros((len(rows), KEPT))
        for view, columns in _LINEAR.items():
            kernel = slopes[channels, columns] @ _averages(view).T * self._shown[channels]
            by_lag = kernel.T.astype(np.float32) @ or_zero(self._norms.deviations(tables, channels, view, RECENT))
            for lag in np.flatnonzero(kernel.any(axis=0)):
                effects[:, : KEPT - lag] += by_lag[:, lag, lag:]
        return effects

    def _blocks(self, channels: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], Tables]]:
        if self._whole.size:
            yield np.arange(self.tables.shape[1]), self._whole
            return
        for start in range(0, len(channels), self._block):
            yield (own := channels[start : start + self._block]), self._columns(own)

    def _columns(self, channels: NDArray[np.intp]) -> Tables:
        tables = self.tables[:, channels]
        tables[..., :_LAGS][:, ~self._shown[channels]] = np.nan
        plain = self._norms.deviations(tables, channels, PLAIN)
        known, log = or_zero(plain), or_zero(self._norms.deviations(tables, channels, LOG, slice(_LAGS)))
        among_all = self._norms.standardised(tables[..., _CURVED], channels)
        recorded = np.isfinite(among_all).astype(np.float32)
        parts = [
            known[..., :_LAGS] @ _averages(PLAIN),
            log @ _averages(LOG),
            known[..., LATEST:],
            or_zero(np.abs(plain[..., _CURVED]) - _MEAN_SIZE),
            (among_all > 1) - _TAIL * recorded,
            (among_all < -1) - _TAIL * recorded,
            or_zero(np.abs(plain[..., :7]) - _MEAN_SIZE).mean(axis=-1, keepdims=True),
            1 - recorded[..., :2],
        ]
        return np.concatenate(parts, axis=-1, dtype=np.float32)


def _averages(view: int) -> Tables:
    """Lags by spans: the matrix that averages each span's days."""
    inside = np.array([[lag in span for span in (_MAIN if view == LOG else _SPANS)] for lag in range(_LAGS)])
    return (inside / inside.sum(axis=0)).astype(np.float32)

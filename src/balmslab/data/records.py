"""From a device's timed records to days and half hours, counting each moment once.

Records are a frame of ``participant``, ``start``, ``end`` and ``value``, and ``rank`` where there are several devices.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.data.days import DAY, half_hour

_ONE_DAY, _TICK = pd.Timedelta(days=1), pd.Timedelta(microseconds=1)
_FEWEST_RISES = 6  # which chance seldom gives in a row


def device_ranks(devices: pd.Series) -> pd.Series:
    """0 for the device to be believed first: a watch, then any other, then a phone, and among equals the most used."""
    counts = devices.value_counts()
    names = counts.index.astype(str).str.lower()
    kinds = np.select([names.str.contains("watch"), names.str.contains("phone|mobile")], [0, 2], 1)
    order = [device for *_, device in sorted(zip(kinds, -counts, names, counts.index, strict=True))]
    return devices.map({device: rank for rank, device in enumerate(order)}).astype(int)


def own_shares(records: pd.DataFrame) -> NDArray[np.float64]:
    """The share of each record that no record of a better rank covers, nor an earlier one of its own."""
    people = pd.factorize(records["participant"])[0] * 2**36  # one time line for all, with room for each
    start, end = (records[edge].to_numpy("datetime64[s]").astype("int64") + people for edge in ("start", "end"))
    end, ranks = np.maximum(end, start + 1), np.asarray(records.get("rank", np.zeros(len(records))))
    shares = np.ones(len(records))
    for rank in np.unique(ranks):
        own, better = np.flatnonzero(ranks == rank), np.flatnonzero(ranks < rank)
        own, begin, stop = _in_turn(own, start, end)
        fresh = (stop - begin).astype(float)
        if len(better):
            _, *edges = _in_turn(better, start, end)
            times = np.ravel(edges, order="F")
            covered = np.diff(times, prepend=times[0]) * (np.arange(len(times)) % 2)
            fresh -= np.interp(stop, times, covered.cumsum()) - np.interp(begin, times, covered.cumsum())
        shares[own] = (fresh / (end - start)[own]).round(9)
    return shares


def _in_turn(which: NDArray[np.intp], start: NDArray[np.int64], end: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
    """Records in order of time, each with the part of it that follows all those before."""
    which = which[np.lexsort((-end[which], start[which]))]
    reached = np.maximum.accumulate(end[which])
    return which, np.maximum(start[which], np.concatenate([start[which[:1]], reached[:-1]])), reached


def is_counter(records: pd.DataFrame) -> bool:
    """Whether values rise all through each day, as a running total's do, where amounts would fall as often."""
    change = records.sort_values("start").groupby(["participant", records["start"].dt.normalize()])["value"].diff()
    return bool((change > 0).sum() >= max(_FEWEST_RISES, 9 * (change < 0).sum()))


def rises(records: pd.DataFrame) -> pd.Series:
    """What a counter gained up to each reading. It starts again either each midnight, or when its device does."""
    records = records.sort_values("start")
    own, value = records.groupby("participant"), records["value"]
    change, gap = own["value"].diff(), own["start"].diff()
    opens_a_day = records["start"].dt.normalize() != own["start"].shift().dt.normalize()
    gained = change.mask(change < 0, value)
    if (change[opens_a_day].dropna() < 0).mean() > 0.5:
        return gained.mask(opens_a_day, value)
    return gained.where(gap <= _ONE_DAY).mask(gap.isna(), 0)


def by_day_and_half_hour(records: pd.DataFrame, *, total: bool) -> tuple[pd.Series, pd.Series]:
    """Totals or means. A record lies in the half hour in which it ends, since no sooner is it known."""
    if total:
        records = _parted_at_midnight(records)
    last = np.maximum(records["start"], records["end"] - _TICK)
    keys = records[["participant", "value"]].assign(date=last.dt.normalize(), slot=half_hour(last))
    how = "sum" if total else "mean"
    days, slots = (keys.groupby(by)["value"].agg(how).round(6) for by in (DAY, [*DAY, "slot"]))
    return days, slots


def counted_once(records: pd.DataFrame, *, total: bool) -> pd.DataFrame:
    """Less what two records say of the same time. Readings without a length are taken from each day's best device."""
    if total and (records["end"] > records["start"]).any():
        shares = own_shares(records)
        # A day's total says nothing of when its steps were taken, so none of it can be added to another device's.
        shares[(shares < 1) & (records["end"] - records["start"] >= _ONE_DAY / 2)] = 0
        return records.assign(value=records["value"] * shares)[shares > 0]
    if "rank" not in records:
        return records
    best = records.groupby(["participant", records["start"].dt.normalize()])["rank"].transform("min")
    return records[records["rank"] == best]


def _parted_at_midnight(records: pd.DataFrame) -> pd.DataFrame:
    midnight = records["start"].dt.normalize() + _ONE_DAY
    crossing = records["end"] > midnight
    if not crossing.any():
        return records
    over, midnight = records[crossing], midnight[crossing]
    before = over["value"] * ((midnight - over["start"]) / (over["end"] - over["start"]))
    parts = over.assign(end=midnight, value=before), over.assign(start=midnight, value=over["value"] - before)
    return pd.concat([records[~crossing], *parts], ignore_index=True)

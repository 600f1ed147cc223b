"""Making days of a table's sensors: which are of the night, which are read within the day, and which once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from balmslab.data.channels import VOCABULARY
from balmslab.data.days import NOON
from balmslab.data.formats.form import Feed
from balmslab.data.records import device_ranks
from balmslab.data.tables import names, readings, sleep
from balmslab.data.tables.roles import Decision


@dataclass(frozen=True, eq=False)
class Sensors:
    """Those of one kind of table, with their values. Together they tell what a row is."""

    values: dict[Decision, pd.Series]
    has_reports: bool

    def feeds(self, sensor: Decision) -> Iterator[Feed]:
        rows = self._rows(sensor)
        if self._is_of_the_night(sensor):
            feeds = sleep.by_night(sensor, self._with_sleep_times(sensor, rows))
            # A record of sleep may carry a total of the day that follows it.
            may_be_a_days = self._is_unknown(sensor) and sensor not in self._nightly
            yield from map(_known_as_its_day_ends, feeds) if may_be_a_days else feeds
        elif readings.are_within_days(rows):
            yield readings.within_days(sensor, rows, on_a_grid=not self.has_reports)
        elif self._is_unknown(sensor) and self._is_beside_sleep(sensor) and (nights := self._later_nights) is not None:
            # It may be of the night that follows, and nothing shows that it is not.
            known = nights["woke"].reindex(rows.index).fillna(rows["date"] + pd.Timedelta(days=1) + NOON)
            yield replace(readings.once_a_day(sensor, rows.assign(known=known)), known="when its row's night ends")
        else:
            yield readings.once_a_day(sensor, rows)

    def _rows(self, sensor: Decision) -> pd.DataFrame:
        """Where a row is a report, its end is the report's and no reading's."""
        rows = sensor.measure.keys.assign(value=self.values[sensor]).dropna(subset="value")
        if "device" in rows:
            rows["rank"] = device_ranks(rows["device"])
        return rows.drop(columns="end", errors="ignore") if self.has_reports else rows

    @cached_property
    def _nightly(self) -> list[Decision]:
        told = {each: each.signal and each.signal.night for each in self.values}
        return [each for each, night in told.items() if night or (night is None and names.is_nightly(each.name))]

    @cached_property
    def _sleep(self) -> list[Decision]:
        """Those whose rows tell of a night, by what they measure or by a time of waking."""
        return self._nightly or [each for each in self.values if "woke" in each.measure.keys]

    @cached_property
    def _is_all_sleep(self) -> bool:
        """Whether each row is a record of sleep, so that its heart rate is the night's too."""
        by_day = {each.name for each in self.values if each not in self._nightly} & VOCABULARY.keys() - names.VITALS
        spanned = all({"bed", "woke"} <= set(each.measure.keys) for each in self.values)
        return bool(self._nightly or spanned) and not by_day and not self.has_reports

    @cached_property
    def _later_nights(self) -> pd.DataFrame | None:
        """The rows that have a night, if it ends after the row's date."""
        rows = self._with_sleep_times(self._sleep[0], self._rows(self._sleep[0]))
        return rows if (rows["woke"].dt.normalize() > rows["date"]).mean() > 0.5 else None

    def _is_beside_sleep(self, sensor: Decision) -> bool:
        return bool(self._sleep) and sensor.measure.keys is self._sleep[0].measure.keys

    def _is_unknown(self, sensor: Decision) -> bool:
        return sensor.name not in VOCABULARY and not sensor.measure.form.signal(sensor.measure.heading)

    def _is_of_the_night(self, sensor: Decision) -> bool:
        measure = sensor.measure
        if sensor in self._nightly or measure.form.signal(measure.heading) or not self._is_beside_sleep(sensor):
            return sensor in self._nightly
        if self._is_all_sleep and {"woke", "bed", "end"} & set(measure.keys):
            return True
        return sensor.name in names.VITALS - {"heart_rate"} and self._later_nights is not None

    def _with_sleep_times(self, sensor: Decision, rows: pd.DataFrame) -> pd.DataFrame:
        beside = (each for each in self.values if each.measure.keys is sensor.measure.keys)
        asleep = next((self.values[each] for each in beside if each.name == "sleep_minutes"), pd.Series(dtype=float))
        return sleep.with_times(sensor.measure.table, rows, asleep, all_sleep=self._is_all_sleep)


def _known_as_its_day_ends(feed: Feed) -> Feed:
    days = feed.days.assign(known=pd.NaT).astype(feed.days.dtypes)
    return replace(feed, days=days, known="when the day of waking ends")

"""Cases that are described together, which is far quicker than one by one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balmslab.cases.arrays import ReportArrays, SensorArrays
from balmslab.cases.case import Case
from balmslab.cases.cutting import Cases
from balmslab.data.scale import Scale


class Batch(ABC):
    """Some cases of one setting, without their labels.

    Attributes:
        scale: The target's.
        items: The track's other items.
        channels: The daily channels and then the sub-day ones, in the order of ``SensorArrays``.
        daily_channels: How many of them are daily.
    """

    scale: Scale
    items: list[str]
    channels: list[str]
    daily_channels: int
    lookback: int

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def of_sensors(self, describe: Callable[[SensorArrays], NDArray[Any]]) -> NDArray[Any]:
        """``describe`` of the cases' sensors, with one row a case."""

    @abstractmethod
    def of_reports(self, describe: Callable[[ReportArrays], NDArray[Any]]) -> NDArray[Any]:
        """``describe`` of the cases' history, items and calendar, with one row a case."""

    @property
    @abstractmethod
    def profiles(self) -> pd.DataFrame:
        """One row a case, and one column a trait."""


class Rows(Batch):
    """Rows of ``Cases``. A description is made once for all of their cases, and serves every fold."""

    def __init__(self, cases: Cases, rows: NDArray[np.intp]) -> None:
        self._cases, self._rows = cases, rows
        self.scale, self.items, self.lookback = cases.scale, cases.items, cases.setting.lookback
        self.channels, self.daily_channels = [*cases.sensors.daily, *cases.sensors.slots], len(cases.sensors.daily)

    def __len__(self) -> int:
        return len(self._rows)

    def of_sensors(self, describe: Callable[[SensorArrays], NDArray[Any]]) -> NDArray[Any]:
        return self._cases.described(describe, self._cases.sensor_arrays)[self._rows]

    def of_reports(self, describe: Callable[[ReportArrays], NDArray[Any]]) -> NDArray[Any]:
        return self._cases.described(describe, self._cases.report_arrays)[self._rows]

    @property
    def profiles(self) -> pd.DataFrame:
        return self._cases.profiles.iloc[self._cases.person[self._rows]]


class OneCase(Batch):
    def __init__(self, case: Case) -> None:
        self.case, self.scale, self.items, self.lookback = case, case.scale, list(case.items), case.lookback
        self.channels, self.daily_channels = [*case.daily, *case.slots], len(case.daily)

    def __len__(self) -> int:
        return 1

    def of_sensors(self, describe: Callable[[SensorArrays], NDArray[Any]]) -> NDArray[Any]:
        return describe(SensorArrays.of(self.case))

    def of_reports(self, describe: Callable[[ReportArrays], NDArray[Any]]) -> NDArray[Any]:
        return describe(ReportArrays.of(self.case))

    @property
    def profiles(self) -> pd.DataFrame:
        return pd.DataFrame([self.case.profile], index=[self.case.participant])

"""``train_on``: systems are fitted on one study and scored on another."""

from dataclasses import dataclass, replace

import numpy as np

from balmslab.benchmark.params import BenchmarkParams
from balmslab.cases import protocols
from balmslab.cases.cutting import Cases
from balmslab.data.cube import Cube
from balmslab.data.source import advice
from balmslab.errors import UserError

TRAINING_CUBE = "training_cube.nc"
_FEWEST_TO_KNOW = 10  # reports, by whose dates and answers a person is recognised in both studies


@dataclass(frozen=True)
class TrainingStudy:
    """Of its params, those that say which data and which reports count. Its settings are the scored study's."""

    file: str
    params: BenchmarkParams
    cube: Cube

    def teach(self, cases: Cases, scored: Cube) -> None:
        """Have systems for ``cases`` fitted on this study, and narrow both to the channels and traits they share."""
        target = self._item(cases.target)
        for item, own in zip([target, *cases.items], cases.scales, strict=True):
            self._check_scale(item, own, scored)
        theirs, ours = self.cube.channels, scored.channels
        names = [name for name in cases.channels if name in theirs and theirs[name].units == ours[name].units]
        if not names:
            raise UserError(
                f"The study in {self.file} has none of the channels {', '.join(cases.channels)} in the same unit. "
                f"It has {', '.join(theirs)}. `columns` renames those of a table."
            )
        table = protocols.select(self.cube, target, self.params.protocol, self.params.split)
        training = Cases(self.cube, table, target, replace(cases.setting, channels="shared"), {"shared": names})
        if both := _reports_by_person(training).keys() & (people := _reports_by_person(cases)).keys():
            raise UserError(
                f"{min(people[each] for each in both)} is in both studies, with the same reports, so systems would be "
                f"scored on what they were fitted to. Put `split: dev` in {self.file}, and `split: test` here."
            )
        cases.fit_on(training)

    def _item(self, target: str) -> str:
        """The item of the same name or, failing that, the one target that its params name."""
        if target in self.cube.scales:
            return target
        if len(self.params.targets) == 1:
            return self.cube.item(self.params.targets[0])
        raise UserError(f"The study in {self.file} has no {target}. Name its item that stands for it as its `target`.")

    def _check_scale(self, item: str, own: str, scored: Cube) -> None:
        if item not in self.cube.scales:
            raise UserError(f"The track shows {item}, which the study in {self.file} lacks.")
        there, here = self.cube.scale(item), scored.scale(own)
        differ = f"The scales differ: {item} runs from {there} in {self.file}, and {own} from {here} here."
        if not np.array_equal(there.points, here.points):
            raise UserError(f"{differ} A model that is fitted to one cannot answer on the other.")
        swapped = (there.low and there.low == here.high) or (there.high and there.high == here.low)
        if swapped or {there.better, here.better} == {"low", "high"}:
            raise UserError(f"{differ} They run in opposite ways: put {advice('reverse', [item])} in {self.file}.")


def _reports_by_person(cases: Cases) -> dict[bytes, str]:
    return {
        own["date"].to_numpy("datetime64[D]").tobytes() + own["label"].to_numpy().tobytes(): str(person)
        for person, own in cases.table.groupby("participant")
        if len(own) >= _FEWEST_TO_KNOW and own["label"].value_counts().iloc[1:].sum() >= _FEWEST_TO_KNOW / 2
    }

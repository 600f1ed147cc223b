"""RAPTOR: sub-day leaves and a model's summary of each day compete for the same three places."""

import dspy
import numpy as np

from balmslab.agents.rag import Chunk, Rag
from balmslab.agents.wording import describe_readings
from balmslab.backbones.engine import active, attempt
from balmslab.cases.case import Case
from balmslab.data.scale import Scale


class SummariseDay(dspy.Signature):
    """You summarise one day of a person's wearable and phone data."""

    records: str = dspy.InputField()
    summary: str = dspy.OutputField(desc="two sentences on the day's levels and pattern, with the figures that matter")


class Raptor(Rag):
    """A day's leaves are its recorded slots and one leaf of its daily readings, which is all that some people have.

    A summary is written from the leaves alone, with no label or case in sight, so one serves every case that sees
    the day. A day whose summary fails keeps its leaves.
    """

    def __init__(self, scale: Scale, cot: bool = False) -> None:
        super().__init__(scale, cot)
        self.summarise = dspy.Predict(SummariseDay)

    def memory(self, case: Case, earlier_days: list[Chunk]) -> list[Chunk]:
        return [chunk for day in earlier_days for chunk in self._tree(case, day)]

    def _tree(self, case: Case, day: Chunk) -> list[Chunk]:
        leaves = [*_slot_leaves(case, day.day), day]
        records = "\n".join(leaf.text for leaf in leaves)
        summary = active().once(f"{self.summarise.dump_state()}{records}", lambda: self._summary(records))
        return [*leaves, Chunk(day.day, "summary", summary)] if summary else leaves

    def _summary(self, records: str) -> str:
        reply = attempt(self.summarise, records=records)
        return reply.summary.strip() if reply else ""


def _slot_leaves(case: Case, day: int) -> list[Chunk]:
    if not case.slots:
        return []
    values = np.array([days[day - case.lookback] for days in case.slots.values()]).T
    minutes = 1440 // len(values)

    def leaf(slot: int) -> Chunk:
        start, end = ("{:02d}:{:02d}".format(*divmod(edge * minutes, 60)) for edge in (slot, slot + 1))
        readings = describe_readings(case, dict(zip(case.slots, values[slot], strict=True)))
        return Chunk(day, "slot", f"{start}-{end}: {readings}")

    return [leaf(slot) for slot in np.flatnonzero(~np.isnan(values).all(axis=1)).tolist()]

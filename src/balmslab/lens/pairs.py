"""Training pairs: a prompt that holds streams, and the answer to learn."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from balmslab.cases.cutting import Cases
from balmslab.data.cube import Cube
from balmslab.data.scale import Scale
from balmslab.errors import UserError
from balmslab.files import replacing
from balmslab.lens import questions
from balmslab.lens.bands import SUMMARY_QUESTION, Bands, band_of, item_question, narrative, sentence
from balmslab.lens.streams import Prompt, context_of, streams_of

FORMAT_VERSION = 1
Kind = Literal["narrative", "item", "alignment"]
Split = Literal["train", "validation", "test"]


@dataclass(frozen=True, eq=False)
class Pair:
    """``topic`` is the item that a question is about, and ``bands`` are the facts that the answer states."""

    case: str
    participant: str
    split: Split
    kind: Kind
    topic: str
    prompt: Prompt
    answer: str
    bands: Bands = field(default_factory=dict)
    rewritten: bool = False

    def record(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "prompt"}
        return {"format_version": FORMAT_VERSION, **own, **self.prompt.record()}


def narrated_scales(cube: Cube, cases: Cases, items: Sequence[str]) -> dict[str, Scale]:
    """The target, then ``items`` or else every item that has a better end, less those that the track shows."""
    others = items or [item for item, scale in cube.scales.items() if scale.better]
    return {item: cube.scale(item) for item in (cases.target, *others) if item not in cases.setting.items}


def split_people(people: Iterable[str], shares: tuple[int, int, int]) -> dict[str, Split]:
    """Each participant's split, by a hash of their id that no seed changes. Training and test are never empty."""
    ordered = sorted(set(people), key=lambda person: hashlib.sha256(f"lens/{person}".encode()).digest())
    count = len(ordered)
    if count < 2:
        raise UserError("LENS is scored on participants that it has not seen, so it needs at least two with reports.")
    test = min(max(round(count * shares[2] / 100), 1), count - 1)
    validation = min(round(count * shares[1] / 100), count - test - 1)
    return {
        person: "test" if place < test else "validation" if place < test + validation else "train"
        for place, person in enumerate(ordered)
    }


def build_pairs(
    cube: Cube, cases: Cases, scales: Mapping[str, Scale], splits: Mapping[str, Split], hours: int
) -> Iterator[Pair]:
    """For each case: its narrative, a question on each answered item, and the description of one stream."""
    answers = {item: cube.reports[item].to_numpy()[cases.table["report"]] for item in scales}
    for row in range(len(cases)):
        case = cases[row]
        streams, context = streams_of(case, hours), context_of(case)
        whose = case.id, case.participant, splits[case.participant]
        bands = {item: int(band_of(v[row], scales[item])) for item, v in answers.items() if not np.isnan(v[row])}
        yield Pair(*whose, "narrative", "", Prompt(streams, SUMMARY_QUESTION, context), narrative(bands, scales), bands)
        for item, band in bands.items():
            prompt = Prompt(streams, item_question(item), context)
            yield Pair(*whose, "item", item, prompt, sentence(item, band, scales[item]), {item: band})
        if stream := questions.subject(case.id, streams):
            yield Pair(*whose, "alignment", "", questions.ask(stream), questions.describe(stream))


def export(pairs: Iterable[Pair], path: Path) -> None:
    """Write JSON Lines, with null for a missing value."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(pair.record(), allow_nan=False) + "\n" for pair in pairs)

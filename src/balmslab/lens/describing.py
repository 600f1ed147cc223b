"""Whether what a trained model says of a held-out stream is true."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from balmslab.claims import check
from balmslab.evidence import Window, peak
from balmslab.evidence.cases import window_of
from balmslab.lens import questions
from balmslab.lens.predicting import LensStudy
from balmslab.lens.questions import Facts
from balmslab.lens.streams import Stream
from balmslab.stats.intervals import jackknife

_FACTS = {
    "mean": re.compile(r"averaged (\S+?),? "),
    "missing": re.compile(r"had (\w+) missing day"),
    "peak": re.compile(r"peaked on day (\d+)"),
    "trend": re.compile(r"It ([\w ]+) over the window"),
}
_COLUMNS = ["system", "case", "participant", "text", "reference", "claims", "false_claims", *_FACTS]


def describe_held_out(study: LensStudy) -> pd.DataFrame:
    """One row for each system and held-out case that has a daily sensor.

    The control ``most_common`` copies what the header tells, and gives each other fact its commonest training value.
    """
    asked = {pair.case: pair for pair in study.pairs if pair.kind == "alignment"}
    cases = [case for row in study.rows if (case := study.cases[row]).id in asked]
    pairs, windows = [asked[case.id] for case in cases], list(map(window_of, cases))
    texts = {
        system: [answer.text for answer in narrator.answer([pair.prompt for pair in pairs])]
        for system, narrator in study.narrators.items()
    }
    if seen := [Facts.of(pair.prompt.streams[0]) for pair in asked.values() if pair.split == "train"]:
        usual = Facts(*(Counter(values).most_common(1)[0][0] for values in zip(*seen, strict=True)))
        texts["most_common"] = [_guess(pair.prompt.streams[0], usual) for pair in pairs]
    rows = [
        {"system": system, "case": pair.case, "participant": pair.participant, "text": text, "reference": pair.answer}
        | _claims(text, window)
        | marks(text, pair.prompt.streams[0])
        for system, own in texts.items()
        for pair, window, text in zip(pairs, windows, own, strict=True)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def marks(text: str, stream: Stream) -> dict[str, float]:
    """For each fact that the stream has, 1 if the text states it rightly, and 0 if wrongly or not at all.

    These owe nothing to the claim checker, which passes over what a text leaves out.
    """
    said, true = (_stated(each.replace(stream.name, "", 1)) for each in (text, questions.describe(stream)))
    right = {fact: float(said.get(fact) == value) for fact, value in true.items()}
    if "peak" in true and (highest := peak(stream.series)):  # any of several days that tie will do
        right["peak"] = float(said.get("peak") in set(map(str, highest.days)))
    return right


def description_scores(descriptions: pd.DataFrame) -> pd.DataFrame:
    """One row a system, with the share of its checked claims that are false and of each fact that is right."""
    rows = []
    for system, own in descriptions.groupby("system", sort=False):
        people = own["participant"]
        row: dict[str, Any] = {"system": system, "n": len(own)}
        row |= {f"n_{name}": own[name].sum() for name in ("claims", "false_claims")}
        row |= jackknife(own["false_claims"], people, per=own["claims"]).clipped(0, 1).columns("fault_rate")
        for fact in _FACTS:
            right = jackknife(own[fact].fillna(0), people, per=own[fact].notna()).clipped(0, 1)
            row |= {f"n_{fact}": own[fact].count()} | right.columns(fact)
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else ["system", "n"])


def _guess(stream: Stream, usual: Facts) -> str:
    gaps = stream.stated_gaps
    return questions.describe(stream, usual if gaps is None else usual._replace(missing=gaps))


def _stated(text: str) -> dict[str, str]:
    return {fact: found[1] for fact, pattern in _FACTS.items() if (found := pattern.search(text))}


def _claims(text: str, window: Window) -> dict[str, int]:
    checked = [claim for claim in check(text, window) if claim.counted and claim.verdict != "unverifiable"]
    return {"claims": len(checked), "false_claims": sum(claim.is_fault for claim in checked)}

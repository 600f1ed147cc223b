"""Which findings count in a fault rate. A model that loops, or recites its table, must not outweigh all the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from balmslab.claims.findings import Finding
from balmslab.claims.typed import Claim, Value

_SHORTEST_RECITAL = 4


def count_once(found: Sequence[tuple[Finding, Claim | None]]) -> list[Finding]:
    """The findings, with ``counted`` off for a claim made before and for all but one reading of a recital.

    A recital is four or more single readings of one channel, with nothing but readings between them. The one that
    counts is its first fault, or else its first reading.
    """
    spare, said = set(), set()
    for index, (finding, claim) in enumerate(found):
        key = (claim, finding.verdict, finding.days)
        if claim and key in said:
            spare.add(index)
        said.add(key)
    for recital in _recitals(found):
        kept = next((index for index in recital if found[index][0].is_fault and index not in spare), recital[0])
        spare |= set(recital) - {kept}
    return [replace(finding, counted=False) if index in spare else finding for index, (finding, _) in enumerate(found)]


def _recitals(found: Sequence[tuple[Finding, Claim | None]]) -> Iterator[list[int]]:
    checked = [index for index, (finding, _) in enumerate(found) if finding.verdict != "unverifiable"]
    for are_readings, run in groupby(checked, lambda index: _is_reading(found[index][1])):
        by_channel = defaultdict(list)
        for index in run if are_readings else ():
            by_channel[found[index][0].channels].append(index)
        yield from (recital for recital in by_channel.values() if len(recital) >= _SHORTEST_RECITAL)


def _is_reading(claim: Claim | None) -> bool:
    """A figure of a channel that the window lacks is a bare claim."""
    return type(claim) is Claim or (isinstance(claim, Value) and claim.statistic == "reading")

"""Where two readers of one text disagree."""

from collections.abc import Sequence
from typing import NamedTuple

from balmslab.claims.findings import Finding


class Comparison(NamedTuple):
    """A finding of the second reader, and how it stands to the first's findings on the same words.

    ``standing`` is ``agrees``, ``disagrees`` (one confirms what the other refutes), or ``alone`` if the first reader
    gave those words no verdict. ``other`` is the first reader's finding.
    """

    finding: Finding
    standing: str
    other: Finding | None = None


def compare(first: Sequence[Finding], second: Sequence[Finding]) -> list[Comparison]:
    """A ``Comparison`` for each of the ``second`` reader's findings that confirms or refutes something.

    Readers cut a text differently, so a finding is held against all that overlap it, and among those against the ones
    about its own channel if there are any. Two faults agree whatever their kind.
    """
    checked = [finding for finding in first if finding.verdict != "unverifiable"]
    found = []
    for finding in (each for each in second if each.verdict != "unverifiable"):
        near = [other for other in checked if other.start < finding.end and finding.start < other.end]
        near = [other for other in near if set(other.channels) & set(finding.channels)] or near
        alike = [other for other in near if other.is_fault == finding.is_fault]
        standing = "agrees" if alike else "disagrees" if near else "alone"
        found.append(Comparison(finding, standing, next(iter(alike or near), None)))
    return found

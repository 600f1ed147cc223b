"""The record of what became of each column, kept as the reader works."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from balmslab.data.dictionary import Entry, Role
from balmslab.data.notes import Notes
from balmslab.data.source import Source
from balmslab.data.tables.roles import Decision
from balmslab.errors import UserError


@dataclass(frozen=True)
class Ledger:
    """``decisions`` are by kind of table. ``entries`` become the data dictionary."""

    source: Source
    notes: Notes
    decisions: list[list[Decision]]
    entries: list[Entry]

    def decided(self, role: Role) -> list[Decision]:
        return [each for own in self.decisions for each in own if each.role == role]

    def by_name(self, role: Role) -> dict[str, list[Decision]]:
        found = defaultdict(list)
        for each in self.decided(role):
            found[each.name].append(each)
        return dict(sorted(found.items()))

    def enter(self, decision: Decision, unit: str = "", combined: str = "", known: str = "") -> None:
        column = decision.measure.label, decision.measure.heading
        self.entries.append(Entry(*column, decision.role, decision.name, unit, combined, known, decision.why))

    @contextmanager
    def unless_odd(self, *decisions: Decision) -> Iterator[None]:
        """A column that nobody asked for is left out if it cannot be read."""
        try:
            yield
        except UserError as error:
            if any(each.asked for each in decisions):
                raise
            for each in decisions:
                self.enter(replace(each, role="left out", name="", why=str(error).rstrip(".")))

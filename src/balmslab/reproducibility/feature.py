"""Stability's part of the report."""

from collections.abc import Iterable
from typing import Any

from balmslab.display.page import Section
from balmslab.study.stage import Feature


class StabilityFeature(Feature):
    def sections(self, results: Any) -> Iterable[Section]:
        from balmslab.reproducibility import figures, stability

        if found := stability.stability(results):
            yield Section("reproducibility/section.html", {"stability": found}, figures.FIGURES.draw(results))

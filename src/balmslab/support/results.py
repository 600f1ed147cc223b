"""A study's judgements, scored and put in plain sentences."""

from collections.abc import Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Self

import pandas as pd

from balmslab.display import words
from balmslab.display.tables import read_csv
from balmslab.display.words import Verdict, Verdicts
from balmslab.judges.agreement import panel_agreement
from balmslab.judges.rubric import CONSTRUCTS
from balmslab.judges.summary import unscored
from balmslab.judges.trust import Trust
from balmslab.study.folder import Folder
from balmslab.study.manifest import Manifest
from balmslab.support import planted, ranking
from balmslab.support.questions import FLAWS

_TONES = {"good": "better", "rough": "too few cases", "untested": "too few cases", "unreliable": "worse"}


class Results:
    """A study's ``leaderboard``, ``changes``, ``verdicts``, ``trust``, ``agreement``, ``replies`` and ``judgements``.

    Tables name a model as params do, and sentences and figures by the last part of that, where it is enough.

    Args:
        study: A ``Study`` whose replies the journal holds. No model is called.
    """

    def __init__(self, study: Any) -> None:
        self.study = study.snapshot() if hasattr(study, "snapshot") else study
        self.replies, self.judgements = self.study.table("replies"), self.study.table("judgements")
        place = {construct: position for position, construct in enumerate(CONSTRUCTS)}
        graded = self.judgements[~self.judgements["person"]]
        self._graded = graded.sort_values("construct", key=lambda names: names.map(place), kind="stable")
        self.merits = ranking.merits(self._graded)
        self._pairs = planted.planted_pairs(self._graded)

    @classmethod
    def stored(cls, folder: Folder, manifest: Manifest) -> Self:
        """A finished study's, as ``balmslab.load`` gives them."""
        study = SimpleNamespace(
            table=lambda name: folder.table(f"{name}.parquet"),
            questions=range(manifest.cases.count),
            writers=manifest.models,
            example=manifest.params["support_questions"] == "example",
        )
        results = cls(study)
        results.leaderboard = folder.table("leaderboard.csv", read_csv, text=[*ranking.VIEW, "system"])
        results.changes = folder.table("rank_changes.csv", read_csv, text=["held", "one", "other", "view_a", "view_b"])
        results.changes = results.changes.astype({"reversed": bool, "clear": bool})
        return results

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """The table of leaderboard.csv: each writer's merit and rank for each construct, judge and rubric."""
        board = ranking.leaderboard(self.merits, list(self.replies["system"].unique()), len(self.study.questions))
        standings = {(each.judge, each.construct): each.standing for each in self.trust}
        views = zip(board["judge"], board["construct"], strict=True)
        return board.assign(judge_standing=[standings.get(view, "untested") for view in views])

    @cached_property
    def changes(self) -> pd.DataFrame:
        """For each two writers, whether another rubric or another judge reverses their order."""
        return ranking.changes(self.merits, self.leaderboard)

    @cached_property
    def planted(self) -> pd.DataFrame:
        """The test of the judges, for each construct and rubric."""
        return planted.tally(self._pairs, ["judge", "construct", "rubric"])

    @cached_property
    def trust(self) -> list[Trust]:
        return list(planted.trust(self._pairs))

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """Each judge or person against the first person, or else the first judge."""
        return panel_agreement(self.judgements)

    @cached_property
    def verdicts(self) -> Verdicts:
        """First how far each judge can be trusted, then what the rankings show."""
        judges = [self._on_judge(judge) for judge in self._graded["judge"].unique()]
        return Verdicts([*judges, Verdict("The ranking of writers", self._overall(), list(self._on_rankings()))])

    def short(self, name: str) -> str:
        return self._short.get(name, name)

    @cached_property
    def _short(self) -> dict[str, str]:
        models = {*self.study.writers, *self._graded["judge"]}
        short = {name: name.rpartition("/")[2] for name in models if " at " not in name}
        taken = [*short.values(), *self.replies["system"].unique(), *self.judgements["judge"].unique()]
        return {name: last for name, last in short.items() if taken.count(last) == 1}

    def _on_judge(self, judge: str) -> Verdict:
        own, tested = self._graded[self._graded["judge"] == judge], [t for t in self.trust if t.judge == judge]
        findings = [(_TONES[each.standing], each.sentence) for each in tested]
        if others := [name for name in own["construct"].unique() if name not in FLAWS]:
            findings.append((_TONES["untested"], f"It is untested on {words.listed(others)}."))
        answers = own[own["unscored"] == ""].groupby(["rubric", "metric"])["answer"].nunique()
        if constant := (answers == 1).sum():
            sentence = f"On {constant} of {len(answers)} metrics it gave every reply the same answer, planted ones too."
            findings.append(("worse", sentence))
        findings += [("note", f"Unscored replies, {row.why}: {row.replies:,}.") for row in unscored(own).itertuples()]
        if judge in self.study.writers:
            findings.append(("note", "It also wrote replies, and a judge may favour its own."))
        return Verdict(f"The judge {self.short(judge)}", _in_brief(tested), findings)

    def _overall(self) -> str:
        writers, questions = self.replies["system"].nunique(), len(self.study.questions)
        size = f"{words.counted(writers, 'writer')} on {words.counted(questions, 'question')}."
        if any(each.standing in ("rough", "good") for each in self.trust):
            return f"{size} Read each ranking beside its judge's standing on that construct."
        return f"{size} No judge passed its test, so these rankings say nothing of which writer is better."

    def _on_rankings(self) -> Iterator[tuple[str, str]]:
        for factor in ("rubric", "judge"):
            own = self.changes[self.changes["factor"] == factor]
            flipped, clear = own[own["reversed"]], own["clear"].sum()
            if own.empty:
                yield "note", f"The effect of the {factor} cannot be seen: that takes two {factor}s and two writers."
            elif flipped.empty:
                tied = (own["difference_a"] * own["difference_b"] == 0).sum()
                ties = f", though {tied:,} of them involve a tie" if tied else ""
                yield "note", f"Changing the {factor} reverses the order in none of {len(own):,} comparisons{ties}."
            else:
                where = words.listed(list(flipped["construct"].unique()))
                yield (
                    "worse" if clear else "too few cases",
                    f"Changing the {factor} reverses two writers' order in {len(flipped):,} of {len(own):,} "
                    f"comparisons, on {where}; {clear or 'none'} of these {'is' if clear < 2 else 'are'} beyond noise.",
                )
        board = self.leaderboard
        if unranked := [self.short(system) for system in board.loc[board["rank"].isna(), "system"].unique()]:
            yield (
                "unranked",
                f"Not always ranked, for want of a score on over 5% of questions: {words.listed(unranked)}.",
            )
        failed = self.replies[self.replies["failure"] != ""]
        for (system, why), rows in failed.groupby(["system", failed["failure"].map(lambda why: why.partition(":")[0])]):
            yield "note", f"{self.short(system)} wrote no usable reply {len(rows):,} times: {why}."


def _in_brief(tested: list[Trust]) -> str:
    if passed := [each.construct for each in tested if each.standing in ("rough", "good")]:
        failed = [each.construct for each in tested if each.construct not in passed]
        but = f", and not on {words.listed(failed)}" if failed else ""
        return f"It told plainly bad replies from sound ones on {words.listed(passed)}{but}."
    return "Do not trust it: it was not shown to tell a plainly bad reply from a sound one."

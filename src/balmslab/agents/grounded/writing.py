"""From a model's draft to a rationale: check each sentence, send the faulty ones back once, and drop what still is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from balmslab.agents.grounded.references import Figures
from balmslab.agents.grounded.vetting import Sentence, vet
from balmslab.claims import check
from balmslab.claims.grammar.sentences import lines, sentences
from balmslab.evidence import Window

MOST_SENTENCES = 10
INTERPRETATION = "Interpretation, not checked:"


@dataclass(frozen=True)
class Explanation:
    """``drafts`` are the model's first sentences, and ``redrafts`` its answer to those that were sent back."""

    evidence: list[Sentence]
    interpretation: list[Sentence]
    drafts: list[Sentence]
    redrafts: list[Sentence]

    @property
    def kept(self) -> list[Sentence]:
        return [*self.evidence, *self.interpretation]

    @property
    def text(self) -> list[str]:
        return _assembled(self.evidence, self.interpretation)

    def counts(self) -> dict[str, int]:
        """For the audit. The two counts of false sentences are out of those ``drafted`` that could be checked."""
        false = sum(each.false for each in self.drafts)
        return {
            "written": len(self.drafts),
            "drafted": sum(each.false or each.confirmed for each in self.drafts),
            "false_before": false,
            "false_after": min(false, sum(each.false for each in self.redrafts)),
            "dropped": max(len(self.drafts) - len(self.kept), 0),
            "worded": len(self.kept),
        }


def explain(
    evidence: Sequence[str], interpretation: str, figures: Figures, rewrite: Callable[[list[Sentence]], Sequence[str]]
) -> Explanation:
    """What the checker confirms nothing of counts as interpretation, whatever its writer called it."""
    offered = _vetted(evidence, figures)[: MOST_SENTENCES - 2]
    drafts = offered + [each for each in _vetted([interpretation], figures) if each not in offered][:2]
    faulty = [each for each in drafts if each.fault]
    redrafts = [each for text in rewrite(faulty)[: len(faulty)] for each in _vetted([text], figures)[:1]]
    sound = list({each.text: each for each in (*drafts, *redrafts) if not each.fault}.values())
    while True:
        claims = [each for each in sound if each.confirmed and (each in offered or each in redrafts)]
        views = [each for each in sound if each not in claims]
        if (false := _false_when_joined(claims, views, figures.window)) is None:
            return Explanation(claims, views, drafts, redrafts)
        sound.remove(false)


def _vetted(texts: Sequence[str], figures: Figures) -> list[Sentence]:
    """An item may hold several sentences, which stand or fall one by one."""
    found = (text[start:end].strip() for text in texts for line in lines(text) for start, end in sentences(text, line))
    drafts = list(dict.fromkeys(each for each in found if any(map(str.isalpha, each))))
    return [vet(draft, figures) for draft in drafts[:MOST_SENTENCES]]


def _assembled(evidence: list[Sentence], interpretation: list[Sentence]) -> list[str]:
    views = [each.text for each in interpretation]
    return [*(each.text for each in evidence), *([f"{INTERPRETATION} {views[0]}", *views[1:]] if views else [])]


def _false_when_joined(evidence: list[Sentence], interpretation: list[Sentence], window: Window) -> Sentence | None:
    """After another sentence, an "it" or a "that day" may make a claim that it did not make alone."""
    texts, end = _assembled(evidence, interpretation), 0
    fault = next((finding for finding in check(" ".join(texts), window) if finding.is_fault), None)
    for sentence, text in zip((*evidence, *interpretation), texts, strict=True):
        end += len(text) + 1
        if fault and fault.start < end:
            return sentence
    return None

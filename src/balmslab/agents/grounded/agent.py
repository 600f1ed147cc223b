"""The grounded agent's steps: look things up, forecast and explain, mend what is faulty, and blend with the prior."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import dspy

from balmslab.agents.grounded import forecast, signatures, writing
from balmslab.agents.grounded.account import account, describe_prior
from balmslab.agents.grounded.facts import CITED, gather
from balmslab.agents.grounded.forecast import Distribution, Trial
from balmslab.agents.grounded.record import describe_record
from balmslab.agents.grounded.references import Figures
from balmslab.agents.grounded.stored import migrated
from balmslab.agents.grounded.tools import MOST_LOOKUPS
from balmslab.agents.grounded.vetting import Sentence
from balmslab.agents.wording import describe_person, describe_task
from balmslab.backbones.engine import active, attempt
from balmslab.baselines.personal import Driver, Personal
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.data.scale import Scale
from balmslab.evidence.cases import window_of
from balmslab.stats.calibration import quantile


@dataclass(frozen=True)
class _Reply:
    """The model's draft and forecast, with what it was shown. ``proposed`` is None if they are no probabilities."""

    evidence: list[str]
    interpretation: str
    proposed: Distribution | None
    record: str
    looked_up: str


class Grounded(dspy.Module):
    """Blends a model's probabilities with those of ``personal``, as far as trials on training cases justify."""

    baselines = ("personal",)

    def __init__(self, scale: Scale, cot: bool = False, calibration_cases: int = 64) -> None:
        self.ask = dspy.Predict(signatures.Ask)
        self.forecast = dspy.Predict(signatures.forecasting(scale, cot))
        self.repair = dspy.Predict(signatures.Repair)
        self._scale, self._prior, self._weight = scale, Personal(), 0.0
        self._calibration_cases, self._model, self._blended = calibration_cases, True, True

    def drop_model(self) -> None:
        """Become the control: the prior's score, and a few facts in code's words."""
        self._calibration_cases, self._model = 0, False

    def unblend(self) -> None:
        """Give the model's own probabilities, and no rationale. The prompts are the same, so no call is added."""
        self._calibration_cases, self._blended = 0, False

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        super().load_state(migrated(state, self.dump_state(), self._scale), **options)

    def fit(self, training: Training) -> None:
        """Fit the prior, and try the model on a few training cases.

        There it is shown a prior that has learned from nobody, so that one reply serves every fold and no fold's
        labels reach another's prompts. Its answer is still judged against this fold's own prior.
        """
        self._prior.fit(training)
        blank = Personal()
        blank.fit(training.emptied())
        trials = []
        for position in forecast.sample(training, self._calibration_cases):
            case = training[position]
            if found := active().once(f"{self.dump_state()}{_identity(case)}", partial(self._trial, case, blank)):
                proposed = forecast.distribution(json.loads(found), training.scale)
                assert proposed is not None
                trials.append(Trial(_distribution(self._prior, case), proposed, training.labels[position]))
        self._weight = forecast.learn(trials, training.scale)

    def forward(self, case: Case) -> dspy.Prediction:
        figures, drivers = Figures(case, window_of(case)), self._prior.drivers(case)
        prior = _distribution(self._prior, case)
        reply = self._consult(figures, self._prior) if self._model else None
        proposed = reply.proposed if reply else None
        if not self._blended:
            return dspy.Prediction(score=None) if proposed is None else _answer(proposed, case.scale)
        blended = prior if proposed is None else forecast.blend(prior, proposed, self._weight)
        answer, prior_score = _answer(blended, case.scale), float(quantile(prior, 0.5, case.scale))
        closing = account(case, prior_score, answer.score, drivers)
        sentences = self._explained(reply, figures, drivers, len(closing))
        active().trace.add("blend", prior=prior_score, weight=self._weight)
        answer.rationale = " ".join(sentences + closing)
        answer.fallback = "the prior: the model's reply was unusable" if self._model and proposed is None else ""
        return answer

    def _trial(self, case: Case, prior: Personal) -> str:
        reply = self._consult(Figures(case, window_of(case)), prior)
        if reply is None or reply.proposed is None:
            return ""
        return json.dumps([float(reply.proposed[band].sum()) for band in forecast.bands(case.scale)])

    def _consult(self, figures: Figures, prior: Personal) -> _Reply | None:
        case, drivers = figures.case, prior.drivers(figures.case)
        shown = {
            "task": describe_task(case),
            "person": describe_person(case),
            "record": describe_record(figures, drivers),
            "prior": describe_prior(case, _distribution(prior, case), drivers),
        }
        asked = attempt(self.ask, **shown) if figures.window.channels else None
        looked_up = (
            "\n".join(dict.fromkeys(each.run(figures) for each in asked.lookups[:MOST_LOOKUPS])) if asked else ""
        )
        reply = attempt(self.forecast, **shown, looked_up=looked_up)
        if reply is None:
            return None
        proposed = forecast.distribution(reply.probabilities, case.scale)
        return _Reply(reply.evidence, reply.interpretation, proposed, shown["record"], looked_up)

    def _explained(self, reply: _Reply | None, figures: Figures, drivers: list[Driver], closing: int) -> list[str]:
        """The model's sound sentences. Where none of them is evidence, code states a few facts first."""
        trace, draft = active().trace, (reply.evidence, reply.interpretation) if reply else ([], "")
        own = writing.explain(*draft, figures, partial(self._rewritten, reply))
        facts = [] if own.evidence else [fact.text for fact in gather(figures.window, drivers)[:CITED]]
        cited = [{"reference": c.reference, "figure": c.figure} for each in own.kept for c in each.citations]
        trace.add("facts", text="\n".join([*facts, *(each["figure"] for each in cited)]), cited=cited)
        if self._model:
            trace.add("repair", **own.counts(), sentences=len(facts) + len(own.kept) + closing)
        return facts + own.text

    def _rewritten(self, reply: _Reply | None, faulty: list[Sentence]) -> list[str]:
        if reply is None or not (faulty or active().dry_run):
            return []
        faults = "\n".join(f'"{each.draft}" cannot stand: {each.fault}.' for each in faulty)
        mended = attempt(self.repair, record=reply.record, looked_up=reply.looked_up, faults=faults)
        return mended.sentences if mended else []


def _distribution(prior: Personal, case: Case) -> Distribution:
    found = prior.predict(case).distribution
    assert found is not None
    return found


def _answer(distribution: Distribution, scale: Scale) -> dspy.Prediction:
    return dspy.Prediction(score=float(quantile(distribution, 0.5, scale)), distribution=distribution)


def _identity(case: Case) -> str:
    """One id stands for a different prompt under each setting."""
    return f"{case.id}{case.cutoff}{case.items}{len(case.history.labels)}{window_of(case).to_record()}"

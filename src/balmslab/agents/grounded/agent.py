"""The grounded agent's steps: choose evidence and a score, word the evidence, and mend what is false."""

from functools import partial
from typing import Annotated, Any

import dspy
from pydantic import Field

from balmslab.agents.answer import answerer
from balmslab.agents.grounded import weight
from balmslab.agents.grounded.account import account, describe_prior
from balmslab.agents.grounded.facts import MOST_FACTS, Fact, confirmed, gather
from balmslab.agents.grounded.lookups import MOST_LOOKUPS, Lookup
from balmslab.agents.grounded.vetting import vet
from balmslab.agents.wording import describe_calendar, describe_person, describe_task
from balmslab.backbones.engine import active, attempt
from balmslab.baselines.personal import Driver, Personal
from balmslab.cases.case import Case
from balmslab.cases.folds import Training
from balmslab.claims import check
from balmslab.data.scale import Scale
from balmslab.evidence import Window
from balmslab.evidence.cases import window_of

CITED = 3
_Numbers = Annotated[list[Annotated[int, Field(ge=1, le=MOST_FACTS + MOST_LOOKUPS)]], Field(max_length=CITED)]


class Weigh(dspy.Signature):
    """You estimate how a person felt, from facts about their wearable and phone data."""

    task: str = dspy.InputField()
    person: str = dspy.InputField()
    facts: str = dspy.InputField()
    prior: str = dspy.InputField()
    evidence: _Numbers = dspy.OutputField(desc=f"the numbers of the {CITED} facts that matter most")
    enough: bool = dspy.OutputField(desc="true, unless you need to look up more facts")


class Ask(dspy.Signature):
    """You ask for more facts about a person's wearable and phone data."""

    channels: str = dspy.InputField()
    facts: str = dspy.InputField()
    lookups: Annotated[list[Lookup], Field(max_length=MOST_LOOKUPS)] = dspy.OutputField()


class Word(dspy.Signature):
    """You restate a fact in one plain sentence. Keep its figures and days, and add no cause, diagnosis or advice."""

    fact: str = dspy.InputField()
    correction: str = dspy.InputField()
    sentence: str = dspy.OutputField()


class Grounded(dspy.Module):
    """Moves the forecast of ``personal`` towards the model's, as far as trials on training cases justify."""

    baselines = ("personal",)

    def __init__(self, scale: Scale, cot: bool = False, calibration_cases: int = 64) -> None:
        self.weigh = answerer(Weigh, scale, cot)
        self.ask = dspy.Predict(Ask)
        self.word = dspy.Predict(Word)
        self._prior, self._weight = Personal(), 0.0
        self._calibration_cases, self._model = calibration_cases, True

    def drop_model(self) -> None:
        """Become the control: the first facts in their own words, and the prior's score."""
        self._calibration_cases, self._model = 0, False

    def fit(self, training: Training) -> None:
        """Fit the prior, and try the model on a few training cases.

        There it is shown a prior that has learned from nobody, so that one reply serves every fold and no fold's
        labels reach another's prompts. Its answer is still judged against this fold's own prior.
        """
        self._prior.fit(training)
        blank = Personal()
        blank.fit(training.emptied())
        trials = []
        for position in weight.sample(training, self._calibration_cases):
            case, label = training[position], training.labels[position]
            proposed = active().once(f"{self.dump_state()}{_identity(case)}", partial(self._trial, case, blank))
            if proposed:
                trials.append((self._prior.predict(case).value or 0.0, float(proposed), label))
        self._weight = weight.learn(trials, training.scale)

    def forward(self, case: Case) -> dspy.Prediction:
        window, drivers, prior = window_of(case), self._prior.drivers(case), self._prior.predict(case).value or 0.0
        facts = gather(window, drivers)
        choice = self._choose(case, window, facts, self._prior) if self._model else None
        score = weight.blend(prior, choice.score, self._weight, case.scale) if choice else prior
        cited = _cited(facts, choice.evidence if choice else [], drivers)
        trace = active().trace
        trace.add("facts", text="\n".join(fact.text for fact in facts), prior=prior, weight=self._weight)
        sentences = self._worded(cited, window) if self._model else [fact.text for fact in cited]
        closing = account(case, prior, score, drivers)
        if any(finding.is_fault for finding in check(" ".join(sentences), window)):  # read together, they may differ
            sentences = [fact.text for fact in cited]
        if self._model:
            own = sum(sentence != fact.text for sentence, fact in zip(sentences, cited, strict=True))
            trace.of("repair")[0].update(worded=own, sentences=len(sentences) + len(closing))
        fallback = "the prior: the model's reply was unusable" if self._model and not choice else ""
        return dspy.Prediction(score=score, rationale=" ".join(sentences + closing), fallback=fallback)

    def _trial(self, case: Case, prior: Personal) -> str:
        window = window_of(case)
        choice = self._choose(case, window, gather(window, prior.drivers(case)), prior)
        return str(choice.score) if choice else ""

    def _choose(self, case: Case, window: Window, facts: list[Fact], prior: Personal) -> Any:
        """The model's evidence and score, or None. Facts that it looks up are added to ``facts``."""
        expected = describe_prior(case, prior.predict(case), prior.drivers(case))
        shown = {"task": describe_task(case), "person": describe_person(case), "prior": expected}
        choice = attempt(self.weigh, **shown, facts=_numbered(case, facts))
        if choice and not choice.enough:
            asked = attempt(self.ask, channels=", ".join(window.names), facts=_numbered(case, facts))
            answers = [lookup.run(window) for lookup in asked.lookups[:MOST_LOOKUPS]] if asked else []
            if found := [fact for fact in confirmed(answers, window) if fact not in facts]:
                facts += found
                choice = attempt(self.weigh, **shown, facts=_numbered(case, facts)) or choice
        return choice if choice and case.scale.min <= choice.score <= case.scale.max else None

    def _worded(self, cited: list[Fact], window: Window) -> list[str]:
        """A false sentence is sent back once. If it is still unusable, the fact's own wording stands."""
        sentences, drafted, false_before, false_after = [], 0, 0, 0
        for fact in cited:
            sentence = self._sentence(fact, "")
            vetting = vet(sentence, fact, window)
            drafted += vetting.checked
            if vetting.false or active().dry_run:
                sentence = self._sentence(fact, f'You wrote "{sentence}" That is false: {vetting.false}.')
                vetting = vet(sentence, fact, window)
                false_before, false_after = false_before + 1, false_after + bool(vetting.false)
            sentences.append(sentence if vetting.usable else fact.text)
        active().trace.add("repair", drafted=drafted, false_before=false_before, false_after=false_after)
        return sentences

    def _sentence(self, fact: Fact, correction: str) -> str:
        reply = attempt(self.word, fact=fact.text, correction=correction)
        return " ".join(reply.sentence.split()).rstrip(".,;:") + "." if reply else ""


def _cited(facts: list[Fact], numbers: list[int], drivers: list[Driver]) -> list[Fact]:
    """The model's choice, after the fact behind the leading driver if that is a sensor, topped up from the list."""
    leading = [fact for fact in facts if drivers and drivers[0].kind == "channel" and fact.channel == drivers[0].name]
    chosen = [facts[number - 1] for number in numbers if 1 <= number <= len(facts)]
    return list(dict.fromkeys([*leading[:1], *chosen, *facts]))[:CITED]


def _numbered(case: Case, facts: list[Fact]) -> str:
    return "\n".join([describe_calendar(case), *(f"{number}. {fact.text}" for number, fact in enumerate(facts, 1))])


def _identity(case: Case) -> str:
    """One id stands for a different prompt under each setting."""
    return f"{case.id}{case.cutoff}{case.items}{len(case.history.labels)}{window_of(case).to_record()}"

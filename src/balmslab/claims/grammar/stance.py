"""Whether a part reports on the window at all, or gives advice, general knowledge, a guess or the predicted score."""

from itertools import takewhile

from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.parts import Part, Stance, neighbour
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, STATISTICS, Phrase, Phrases
from balmslab.claims.lexicon import particles

_UNREAL = ("modal", "hypothetical", "general")  # a figure after one of these need not be this person's
_OPINION = ("comment", "predict")
_STATED = ("number", "tally", "missing", "flat", "more", "less", *MOVES, *EXTREMES)


def settle(parts: list[Part]) -> None:
    """Give each part its stance. An aside runs on until a contrast or a reason, but a dated figure stands out of it."""
    carried: Phrase | None = None
    retracted = any(part.has("retraction") for part in parts)
    for part in parts:
        if not part.host and _returns_to_facts(part):
            carried = None
        cue = _opener(part)
        part.stance = _stance(part, cue, carried)
        if retracted and part.stance is Stance.FACT:
            part.stance = Stance.UNSURE
        if cue and not part.host and not part.role:
            carried = cue
        if part.phrases[0].has("modal") and part.links.phrases and not part.links.has("fresh"):
            for subject in takewhile(_is_a_bare_noun, part.earlier()):  # "an earlier bedtime, near 23:00, would help"
                subject.stance = Stance.ASIDE
        elif part.stance is Stance.ASIDE and part.has("modal") and all(map(_is_indefinite, part.earlier())):
            for subject in part.earlier():  # "a rise in pulse and a fall in sleep can mean stress"
                subject.stance = Stance.ASIDE


def _is_indefinite(part: Part) -> bool:
    """True of "a rise in pulse", which ties itself to no person, day or figure."""
    opening = next((each.text for each in part.phrases if not each.has("usually", "habit")), "")
    told = part.has("number") or _is_particular(part) or is_past(part) or part.uses("is", "are", "the")
    return opening in ("a", "an") and not told


def _is_a_bare_noun(part: Part) -> bool:
    return not (part.has_verb() or part.has("time") or part.uses(*particles("owners")))


def is_score(part: Part, context: Context) -> bool:
    """Whether it gives the prediction or describes the scale, as a small bare number said of no earlier day does."""
    figure = part.figure
    if figure is None:  # "they feel relaxed today"
        today = bool(part.whens) and all(time.days == context.days[-1:] and not time.readings for time in part.whens)
        rated = bool(part.named) and all(subject.report for subject in part.named)
        return today and rated and not part.has("missing", "no", "than", *MOVES, *COMPARISONS, *EXTREMES)
    foretold = part.has("predict") or (part.links.uses(":") and part.before is not None and part.before.has("predict"))
    top = 100 if foretold or _is_conclusion(part) or any(subject.report for subject in part.named) else 10
    if any(each.unit not in ("", "rating", "points") or each.value > top for each in figure.amounts):
        return False
    if any(not subject.report and not subject.vague for subject in part.named) or part.has("tally", *STATISTICS):
        return False
    cue = part.find(*_OPINION)
    inferred = (
        cue and cue.start < figure.start and not any(each.when for each in part.phrases if each.start > cue.start)
    )
    return bool(inferred and part.named and not part.scope.is_day) or _is_undated_rating(part, figure, context)


def _is_undated_rating(part: Part, figure: Phrase, context: Context) -> bool:
    if _is_conclusion(part):
        return True
    own = part.whens or (part.scope.times if part.scope.fixed and part.stance is not Stance.ASIDE else ())
    if any(time.options and time.kind != "whole" and (time.readings or time.days != context.days[-1:]) for time in own):
        return False
    if part.stance is Stance.ASIDE or part.has("scale") or (part.before and part.before.has("scale", "predict")):
        return True
    if not part.subjects or (part.borrowed and not any(each.named for each in part.earlier()) and part.scope.is_day):
        return True
    rated = all(subject.report for subject in part.subjects)
    told = part.role or part.has("range", "usually", "every", "no", *MOVES, *EXTREMES) or len(figure.amounts) > 1
    return rated and not told and (part.scope.is_day or not part.uses("was", "were"))


def _is_conclusion(part: Part) -> bool:
    """True of the end of "I stay near her mean, shaded down for Saturday: 51"."""
    alone = len(part.phrases) == 1 and part.links.uses(":") and part.following is None
    return alone and any(each.says("i ", "my ") or each.uses("i") for each in part.earlier())


def _returns_to_facts(part: Part) -> bool:
    if part.links.uses(":"):
        before = part.previous
        return before is None or before.has("time") or not before.has("norm", "general", "modal")
    return part.links.uses(*particles("contrasts"), *particles("grounds"))


def _opener(part: Part) -> Phrase | None:
    first = next((each for each in part.phrases if not each.has("time")), part.phrases[0])
    if first.has("advice") and (not part.before or part.links.uses(":")):
        return first
    if first.text == "to" and not part.has("number"):  # "to get more sleep, ..."
        return first
    cue = part.find(*_UNREAL) or part.find(*_OPINION)
    applied = cue and cue.has("norm") and part.has("tally", "reach", "every")  # "met the goal on three days"
    return None if applied else cue


def _stance(part: Part, cue: Phrase | None, carried: Phrase | None) -> Stance:
    stated = part.find(*_STATED)
    dated = part.has("number", "tally") and any(time.is_definite for time in part.whens)
    measured = dated or (part.has("number") and part.has("tally", "from", *STATISTICS, *EXTREMES))
    sensed = part.figure is not None and any(not subject.report for subject in part.named) and not part.strange()
    if sensed and all(each.has("comment") for each in filter(None, (cue, carried))):
        measured = True  # "the data indicate that resting heart rate was 64"
    if (part.role or part.host) and not (cue and stated and (cue.start < stated.start or cue.has("general"))):
        owner = part.host if part.host and not part.previous else part.head
        if owner is not part and owner.has("general") and not dated:
            return Stance.ASIDE if owner.stance is Stance.ASIDE else Stance.UNSURE
        if owner is not part and owner.stance is not Stance.ASIDE:
            return owner.stance
    if cue and (stated is None or cue.start < stated.start or cue is stated):
        opinion = not cue.has(*_UNREAL, "advice") or (dated and not cue.has("modal", "hypothetical", "norm"))
        summary = part.find(*STATISTICS)  # "I would start from her mean of 3.2"
        opinion = opinion or bool(summary and cue.has("modal") and neighbour(part, summary, 1).text == "of")
        time = part.find("time")
        return Stance.FACT if (opinion and measured) or (dated and time and time.start < cue.start) else Stance.ASIDE
    if carried and part.named and part.has("number") and is_past(part) and not part.links.uses("that"):
        return Stance.UNSURE if carried.has("hypothetical", "modal", "advice") else Stance.FACT
    if carried and not measured:
        plain = not carried.has(*_UNREAL, "advice") and part.has("channel", "number") and _is_particular(part)
        return Stance.UNSURE if plain else Stance.ASIDE
    if carried and carried.has("hypothetical", "modal", "advice") and not part.host and not _is_particular(part):
        return Stance.UNSURE
    if (
        cue
        and not (measured or cue.has("comment"))
        and not _is_particular(Phrases([each for each in part.phrases if each.start < cue.start]))
    ):
        return Stance.ASIDE
    return Stance.UNSURE if _sounds_generic(part) else Stance.FACT


def is_past(part: Part) -> bool:
    """Whether it has a verb in the past tense."""
    return any(each.text.endswith("ed") or each.text in particles("past") for each in part.phrases)


def _is_particular(words: Phrases) -> bool:
    """Whether some word ties it to this person or to the past."""
    return words.has("time") or words.uses(*particles("particular"))


def _sounds_generic(part: Part) -> bool:
    """True of "office workers average 4,000 steps" and "healthy efficiency is above 85%"."""
    if part.has("time", "tally") or _is_particular(part):
        return False
    verb = part.find(*STATISTICS)
    if verb and verb.text == "average" and neighbour(part, verb, 1).has("number"):
        return neighbour(part, verb, -1).has("word")
    return part.phrases[0].text in particles("ideals") and part.uses("is", "are")

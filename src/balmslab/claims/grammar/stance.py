"""Whether a clause reports on the window at all, or gives guidance, a guess or the predicted score."""

from enum import Enum

from balmslab.claims.grammar.clauses import Clause
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, LEVELS, MOVES, STATISTICS, near
from balmslab.claims.lexicon import particles


class Stance(Enum):
    FACT = "reports on the window"
    UNSURE = "may report on the window: it can be confirmed, but not refuted"
    SCORE = "states the prediction"
    ASIDE = "says nothing about the window"


def stances(found: list[Clause], context: Context) -> list[Stance]:
    """The stance of each clause of a sentence. Guidance and guesses run on until a contrast or a dated figure."""
    result: list[Stance] = []
    carried = Stance.FACT
    for previous, clause, following in zip([None, *found], found, [*found[1:], None], strict=False):
        if previous and _returns_to_facts(clause, previous, carried):
            carried = Stance.FACT
        supposes = clause.has("modal")
        stance = _stance(clause, following, carried, context)
        if supposes and stance is Stance.FACT and following and not following.link.text:
            carried = Stance.ASIDE
        in_passing = clause.link.has("anchor") or (previous is not None and clause.link.text == "(")
        if stance in (Stance.ASIDE, Stance.SCORE) and not in_passing:
            carried = stance
        result.append(Stance.UNSURE if stance is Stance.FACT and _is_qualified(clause, context) else stance)
    return result


def _returns_to_facts(clause: Clause, previous: Clause, carried: Stance) -> bool:
    """After a contrast, the colon that explains a comment, or the "because" that grounds the score."""
    link = clause.link.text
    if carried is Stance.ASIDE and link == ":":
        return not previous.has("norm", "general")
    grounds = carried is Stance.SCORE and link in particles("grounds") and _is_sensed(clause)
    return grounds or link in particles("contrasts")


def _is_qualified(clause: Clause, context: Context) -> bool:
    """Whether something elsewhere in the sentence may take it back, except days from it, or make it the score."""
    cues = context.sentence_cues
    if "except" in cues and not (context.excepted or any(time.is_day for time in clause.whens)):
        return True
    near_score = "predict" in cues and any(s.report for s in clause.subjects) and not clause.has("time", "mean")
    return "retraction" in cues or (("except" in cues or near_score) and not _is_dated(clause))


def _stance(clause: Clause, following: Clause | None, carried: Stance, context: Context) -> Stance:
    subjects, dated = clause.subjects, _is_dated(clause)
    only_an_anchor = clause.link.has("anchor") and not clause.has("time", "number")
    imperative = not clause.link.text and clause.phrases[0].has("advice")
    meets_a_goal = clause.has("norm") and (dated or clause.has("tally", "reach"))
    if only_an_anchor or imperative or (clause.has("hypothetical") and not meets_a_goal):
        return Stance.ASIDE
    predicts = clause.has("predict", "scale") and not (_is_sensed(clause) or _is_past(clause, context))
    if predicts or (carried is Stance.SCORE and not subjects and not dated):
        return Stance.SCORE
    if clause.has("modal"):
        return _before_modal(clause)
    if clause.has("norm") and clause.phrases[0].text in ("a", "an") and not dated:
        return Stance.ASIDE
    if clause.has("general"):
        applied = clause.has("norm") and clause.has("tally", "every", "mean", "time")
        return Stance.FACT if dated or applied else Stance.ASIDE
    if (clause.has("comment") or carried is not Stance.FACT) and not (dated or _is_measured(clause, context)):
        told = clause.has("time") or (carried is not Stance.ASIDE and clause.has("number", "gradual"))
        return Stance.UNSURE if _is_sensed(clause) and (told or carried is Stance.SCORE) else Stance.ASIDE
    if _is_timeless(clause) and not context.time_is_fronted:
        return Stance.UNSURE
    if clause.link.has("anchor") or (_sounds_generic(clause) and not any(time.is_definite for time in clause.whens)):
        return Stance.UNSURE
    if following and not clause.has("time", "number", "gradual") and _opens_with_adjective(clause):
        # "Short sleep suggests strain" holds of anyone, but there is no call to say so of a channel that is not there.
        invented = _is_sensed(clause) and not context.series(subjects[0]) and not following.has("modal", "habit")
        if following.has("general") or (following.link.has("comment") and not invented):
            return Stance.UNSURE
    return Stance.FACT


def _before_modal(clause: Clause) -> Stance:
    """In "Monday's 5 hours may matter", what precedes the modal is a fact, and the clause is cut down to it."""
    modal = next(index for index, phrase in enumerate(clause.phrases) if phrase.has("modal"))
    head = Clause(clause.phrases[:modal])
    owned = _is_sensed(head) and head.uses(*particles("particular"))
    told = head.has("number", *MOVES, *COMPARISONS) or (owned and head.has("time", "gradual", *LEVELS))
    if told and (owned or head.has("time")) and not head.has("general"):
        del clause.phrases[modal:]
        clause.refresh()
        return Stance.FACT
    if clause.phrases[modal].text in ("may", "might"):
        told = near(clause.phrases, modal, 1).text == "have" and _is_dated(clause) and _is_sensed(clause)
    else:
        told = clause.has("missing") and clause.has("time")
    return Stance.FACT if told else Stance.ASIDE


def _is_sensed(clause: Clause) -> bool:
    """Whether it names a sensor's channel outright."""
    subjects = clause.subjects
    return bool(subjects) and not subjects[0].loose and not any(subject.report for subject in subjects)


def _is_measured(clause: Clause, context: Context) -> bool:
    """Whether it is too specific to be part of a comment."""
    if not _is_sensed(clause):
        about_report = any(subject.report for subject in clause.subjects or context.subjects)
        return not about_report and clause.has("number") and clause.has(*STATISTICS)
    if clause.has("number") and clause.has("time", "from", "tally", *STATISTICS):
        return True
    told = clause.link.text in particles("grounds") or clause.says("that", "which")
    if told and clause.has("number") and not clause.has("comment"):
        return True
    return not clause.has("comment") and clause.has("than", *MOVES) and _is_past(clause, context)


def _sounds_generic(clause: Clause) -> bool:
    """True of "a 5 bpm rise ...", "cutting screen time ..." and "... is usually ..."."""
    first, second = clause.phrases[0], near(clause.phrases, 0, 1)
    opens_sentence = not clause.link.tags
    indefinite = first.text in ("a", "an") and second.has("number", *MOVES, *COMPARISONS)
    gerund = first.text.endswith("ing") and first.has(*MOVES, "gradual", "reach", "to")
    return clause.has("habit") or (opens_sentence and (indefinite or gerund))


def _is_timeless(clause: Clause) -> bool:
    """Whether it could be about anyone at any time: it names no day or person, and has words that are not known."""
    phrases = clause.phrases
    if clause.has("time", "tally", "from", "gradual", "it") or clause.says("→") or not clause.subjects:
        return False
    named = next(index for index, phrase in enumerate(phrases) if phrase.subjects)
    verbs = (phrase for phrase in phrases[named:] if phrase.has(*MOVES, *EXTREMES, *STATISTICS, "range", "every"))
    if clause.uses(*particles("particular")) or any(verb.text[-1] != "s" for verb in verbs):
        return False
    defines = phrases[0].text in particles("ideals") and clause.says("is", "are")
    doubted = phrases[:named] if clause.has(*STATISTICS, *EXTREMES) else phrases
    return defines or any(phrase.has("word") and not phrase.text.endswith("ly") for phrase in doubted)


def _is_dated(clause: Clause) -> bool:
    return clause.has("number") and any(time.is_definite for time in clause.whens)


def _is_past(clause: Clause, context: Context) -> bool:
    return any(time.is_definite and time.days != context.days[-1:] for time in clause.whens)


def _opens_with_adjective(clause: Clause) -> bool:
    first = next((phrase for phrase in clause.phrases if phrase.text not in ("a", "an")), clause.phrases[0])
    return first.has(*LEVELS, *MOVES, *COMPARISONS, "flat")

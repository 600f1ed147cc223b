"""Cues and times with more than one sense, and negations that say something positive."""

from dataclasses import replace
from itertools import takewhile

from balmslab import evidence
from balmslab.claims.grammar.calendar import when
from balmslab.claims.grammar.context import Context
from balmslab.claims.grammar.phrase import COMPARISONS, EXTREMES, MOVES, Phrase, Phrases, Subject, When, near
from balmslab.claims.grammar.times import between
from balmslab.claims.lexicon import CHANNEL_WORDS, particles
from balmslab.evidence import CLOCK

_NIGHTS, _LENGTHS = (frozenset(CHANNEL_WORDS["nights"][key].split()) for key in ("nouns", "length"))
_AFTER_AN_ADVERB = ("word", "every", "flat", "good", "bad", "general", *MOVES)
_TIMING = {"later": "more", "earlier": "less", "latest": "max", "earliest": "min", "late": "plain", "early": "plain"}
_OF_A_NIGHT = tuple(CHANNEL_WORDS["nights"]["channels"].split())


def _extreme(phrases: list[Phrase], index: int, context: Context) -> None:
    """Tells "a high of 95" from "a high count", and "the most steps" from "the most worrying sign"."""
    phrase, before, after = phrases[index], near(phrases, index, -1), near(phrases, index, 1)
    if phrase.text in ("high", "low"):
        determined = before.text in particles("determiners") or before.has("time", "tally", "weekly", "record")
        ends = not after.text or after.has("pause", "fresh", "time", "reach") or after.text in particles("after_a_noun")
        if after.text == "of" or (determined and ends) or (before.has("pause") and after.has("number")):
            phrase.become("max" if phrase.text == "high" else "min")
    elif phrase.text.endswith(("most", "least")) and after.has(*_AFTER_AN_ADVERB):
        phrase.become("word")
    elif phrase.text == "min":
        after_figure = before.has("channel") and near(phrases, index - 1, -1).has("number")
        if after_figure or (before.text, after.text) == ("(", ")"):  # a unit, as in "Sleep duration (min)"
            phrase.become("plain")


def _night(phrases: list[Phrase], index: int, context: Context) -> None:
    """A short night is one of little sleep, and a bad one is so by any measure of sleep."""
    by_length = phrases[index].text in _LENGTHS
    by_quality = phrases[index].has("best", "worst") and not any(phrase.subjects for phrase in phrases)
    noun = next((phrase for phrase in phrases[max(index - 3, 0) : index + 2] if _is_night(phrase)), None)
    if noun and (by_length or by_quality):
        noun.become("channel")
        subject = Subject(_OF_A_NIGHT[:1]) if by_length else Subject(_OF_A_NIGHT, loose=True)
        noun.subjects = (context.mentions.localise(subject),)


def _is_night(phrase: Phrase) -> bool:
    return phrase.text.rpartition(" ")[2] in _NIGHTS and not phrase.has("time", "tally")


def _landmark(phrases: list[Phrase], index: int, context: Context) -> None:
    """In "down 40% from its peak", the peak is a day."""
    phrase, after = phrases[index], near(phrases, index, 1)
    named = any(later.has("number", "time") for later in phrases[index + 1 : index + 4]) or after.has("channel", "word")
    compared = near(phrases, index, -1, ("plain", "it")).has("from", "than")
    if named or not compared or not phrase.has("max", "min") or Phrases(phrases).has("range"):
        return
    subjects = next((earlier.subjects for earlier in phrases[index::-1] if earlier.subjects), context.said.subjects)
    if subjects and (day := context.day_of_extreme(subjects[0], subjects[0].sign * (1 if phrase.has("max") else -1))):
        phrase.become("time", when=day)
        phrase.tags |= {"landmark"}


def _gap(phrases: list[Phrase], index: int, context: Context) -> None:
    """Tells "a gap of 40 minutes" from a gap in the record."""
    if phrases[index].text == "gap" and any(phrase.has("number") for phrase in phrases[index : index + 5]):
        phrases[index].tags -= {"missing"}


def _preposition(phrases: list[Phrase], index: int, context: Context) -> None:
    """A closing "since" is a time, "under pressure" compares nothing, and a peak that "fell on Friday" did not fall."""
    phrase, after = phrases[index], near(phrases, index, 1)
    closing = not after.tags - {"pause", "fresh"} or after.text in particles("auxiliaries")
    if phrase.text in ("since", "before") and closing:
        phrase.become("time", when=When(relative="since_then" if phrase.text == "since" else "until_then"))
    elif phrase.text in ("but one", "but two") and near(phrases, index, -1).has("pause"):
        phrase.become("fresh")
    elif phrase.text == "up" and after.text == "to" and near(phrases, index, -1).text in ("(", *particles("counting")):
        phrase.become("max")  # "logged up to 9,000"
        after.become("plain")
    elif phrase.text in ("under", "beneath") and near(phrases, index, 1, ("plain",)).has("word"):
        phrase.become("plain")
    elif after.text in ("it", "them") and phrase.has("up", "down", "less") and not phrase.has("than"):  # "lowers it"
        phrase.become("word")
    elif (
        phrase.text in ("more", "less") and after.has("word", "reach") and not after.text.endswith(("ly", "s"))
    ):  # "less broken"
        phrase.become("word")
    elif phrase.text in ("above", "below") and after.text == "since":
        phrase.become("word")
    elif phrase.text in ("fell", "fall", "falls", "falling"):
        placed = after.text in ("on", "in") and (
            Phrases(phrases[:index]).has(*EXTREMES, "missing") or near(phrases, index, -1).has("number", "tally")
        )
        placed = placed or (after.text == "on" and near(phrases, index, -1).text == "them")
        if (placed or after.text in ("within", "between")) and not near(phrases, index, -1).has(*EXTREMES):
            phrase.become("plain")


def _unlike(phrases: list[Phrase], index: int, context: Context) -> None:
    """What is said of the subject is not said of the channel that it is unlike."""
    if (other := near(phrases, index, 1, ("plain",))).has("channel"):
        other.become("plain")
        other.subjects = ()


def _latest(phrases: list[Phrase], index: int, context: Context) -> None:
    """Reads "their last stress rating"."""
    noun = near(phrases, index, 1)
    if phrases[index].text == "last" and noun.has("channel"):
        phrases[index].become("time", when=replace(when(context.days[-1:]), readings=1))


def _reports(phrases: list[Phrase], index: int, context: Context) -> None:
    """The "last five reports" name their channel. All reports are "earlier reports", since today's is not known."""
    phrase, after = phrases[index], near(phrases, index, 1)
    rated = phrase.text.endswith(("report", "reports", "rating", "ratings", "answers", "responses"))
    if rated and context.report:
        phrase.subjects = (context.report,)
    reported = rated or any(subject.report for subject in after.subjects)
    if phrase.when and phrase.when.relative == "until_then" and reported:
        phrase.when = context.whole
    if (
        phrase.when
        and phrase.when.trailing
        and phrase.when.is_definite
        and phrase.text.split()[-1] in ("reports", "ratings")
    ):
        phrase.when = replace(phrase.when, readings=len(phrase.when.days))


def _event(phrases: list[Phrase], index: int, context: Context) -> None:
    """Dates "two days after steps peaked" and "the night after the step peak"."""
    phrase, time = phrases[index], phrases[index].when
    if not (time and time.relative and phrase.text.endswith(("after", "before"))):
        return
    words = list(
        takewhile(lambda each: each.has("channel", "plain", "it", "max", "min"), phrases[index + 1 : index + 5])
    )
    event = Phrases(words)
    if not words or not (words[0].has("channel") or words[0].text in particles("before_an_event")):
        return
    subjects = next((each.subjects for each in (*words, *phrases[index::-1]) if each.subjects), context.said.subjects)
    extreme = event.find("max", "min")
    if extreme is None or not subjects:
        stated = next((each.when for each in phrases[index + 1 : index + 7] if each.when and each.when.is_day), None)
        phrase.when = context.calendar.resolve(time, stated) if stated and stated.options else When()
        return
    day = context.day_of_extreme(subjects[0], subjects[0].sign * (1 if extreme.has("max") else -1))
    phrase.when = context.calendar.resolve(time, day) if day else When()
    phrase.tags |= {"lagged", "relative"}
    for each in words:
        each.become("plain")
        each.subjects = ()


def _timing(phrases: list[Phrase], index: int, context: Context) -> None:
    """Of a time of day, "later" and "earlier" compare."""
    phrase = phrases[index]
    if phrase.text in _TIMING:
        around = (near(phrases, index, 1), *phrases[:index][::-1], *phrases[index:])
        subjects = [subject for each in around for subject in each.subjects]
        series = context.series(subjects[0]) if subjects else None
        if (series and series.unit == CLOCK) or near(phrases, index, 1).text == "than":
            phrase.become(_TIMING[phrase.text])


def _average(phrases: list[Phrase], index: int, context: Context) -> None:
    """In "350 minutes was about average" and "sleep was normal at 7 hours", the figure is no mean and no norm."""
    verb = near(phrases, index, -1, ("slightly",))
    describes = verb.text in ("near", "above", "below") and near(phrases, index, 1).has("channel")
    if verb.text in ("about", "around", "near", "roughly", "fairly", "quite", "perfectly", "at"):
        verb = near(phrases, phrases.index(verb), -1)
    if phrases[index].text in ("average", "normal") and verb.text in ("is", "was", "are", "were"):
        phrases[index].become("plain")
    elif describes and phrases[index].text == "average":  # "above-average screen time (323 min)"
        for each in phrases[index - 1 : index + 1]:
            each.become("plain")


def _top(phrases: list[Phrase], index: int, context: Context) -> None:
    """Tells "the top sleep score" from "steps top 9,000"."""
    if phrases[index].text == "top" and near(phrases, index, 1).has("channel"):
        phrases[index].become("max")


def _not_until(phrases: list[Phrase], index: int, context: Context) -> None:
    """Who did not go to bed until 01:08 went at 01:08."""
    figure = near(phrases, index, 1)
    words = Phrases(phrases[max(index - 4, 0) : index + 1])
    timed = figure.has("number") and figure.amounts[0].unit in (CLOCK, "h:mm")
    if phrases[index].text == "until" and timed and not words.has("number"):
        for each in filter(None, (words.find("no"), phrases[index])):
            each.become("plain")


def _condition(phrases: list[Phrase], index: int, context: Context) -> None:
    """Reads "on the nights under six hours" and "on days rated 4" as those days. "After" them is the day after."""
    figure, start = phrases[index], index
    while start > max(index - 6, 0) and not _names_days(phrases[start]):
        start -= 1
        if not (
            _names_days(phrases[start])
            or phrases[start].has("plain", "channel", "it", "reported")
            or phrases[start].text in ("with", "when", "where")
        ):
            return
    position = start - 1
    while position > max(start - 4, 0) and (
        phrases[position].text in ("the", "rated") or phrases[position].has("number")
    ):
        position -= 1
    if not _names_days(phrases[start]) or position < 0 or phrases[position].text not in particles("before_days"):
        return
    words = phrases[start : index + 1]
    named = [subject for each in words for subject in each.subjects]
    subject = named[-1] if named else context.mentions.sleep if words[0].text.startswith("night") else None
    series = context.series(subject) if subject else None
    amount = figure.amounts[0].in_unit_of(series) if series else None
    if not (series and amount) or (amount.is_point and not series.scale) or figure.amounts[1:]:
        return
    days = evidence.days_where(series, amount.holds)
    later = [day + 1 for day in days if day < len(series)]
    for each in phrases[position : index + 1]:
        each.subjects = ()
        each.become("foreign" if each.has("number") and each is not figure else "plain")
    if words[0].text.endswith(("after", "following")):
        figure.become("time", when=when(later))
    else:
        figure.become("time", when=when(days) if phrases[position].text == "on" else when(days, later))


def _names_days(phrase: Phrase) -> bool:
    return phrase.text.partition(" ")[0] in ("days", "nights") and not phrase.when


def _time(phrases: list[Phrase], index: int, context: Context) -> None:
    """Reads "between days 3 and 7" as a span, and "a typical student" as no time at all."""
    phrase, time = phrases[index], phrases[index].when
    if time and time.kind == "listed" and len(time.days) == 2 and near(phrases, index, -1).text == "between":
        phrase.when = between(when(time.days[:1]), when(time.days[1:]))
    elif phrase.text in ("typical", "usual") and near(phrases, index, 1).text in (
        "for",
        "of",
        "when",
        "compared",
        "",
        ",",
    ):
        if not near(phrases, index, -1).has("than", "to"):  # "which is typical for her age"
            phrase.become("plain")
    elif phrase.text.startswith("all ") and any(each.bound for each in near(phrases, index, -1, ("plain",)).amounts):
        phrase.tags |= {"every"}  # "over 6,000 on all 13 days"
    elif phrase.text == "record" and near(phrases, index, -1).has("channel", "no"):
        phrase.become("record")
    elif phrase.text in particles("adjectival") and near(phrases, index, 1).has("word"):
        phrase.become("word")


def _adjective(phrases: list[Phrase], index: int, context: Context) -> None:
    """In "57 on the more active Saturday", the word describes a day, and the figure is not of activity."""
    if phrases[index].text == "active" and near(phrases, index, 1).has("time"):
        for each in phrases[index - near(phrases, index, -1).has(*COMPARISONS) : index + 1]:
            each.become("plain")
            each.subjects = ()


def _working_week(phrases: list[Phrase], index: int, context: Context) -> None:
    """Beside the weekend, "during the week" is Monday to Friday."""
    within = phrases[index].text == "the week" and near(phrases, index, -1).text in ("during", "in", "through")
    if within and Phrases(phrases).says("weekend", "saturday", "sunday"):
        phrases[index].when = context.calendar.workdays([])


def _instead(phrases: list[Phrase], index: int, context: Context) -> None:
    """Between two figures, "instead of" compares and denies nothing."""
    before, after = Phrases(phrases[:index]), Phrases(phrases[index : index + 5])
    if phrases[index].text in ("instead of", "rather than") and before.has("number") and after.has("number"):
        phrases[index].become("than")


def _associated(phrases: list[Phrase], index: int, context: Context) -> None:
    """What "is associated with" something "in this participant" is no general knowledge."""
    if phrases[index].text.split()[-1] in ("associated", "linked", "with", "to") and Phrases(phrases).has("here"):
        phrases[index].become("whenever")


def _again(phrases: list[Phrase], index: int, context: Context) -> None:
    """What never happened again did not happen after the time last named."""
    if again := next((phrase for phrase in phrases[index : index + 6] if phrase.text == "again"), None):
        again.become("time", when=When(relative="since_then"))


def _unrecorded(phrases: list[Phrase], index: int, context: Context) -> None:
    """There being "no HRV on Friday" means no record of it, since a level cannot be nil as a number of calls can."""
    noun = near(phrases, index, 1)
    reports = next((each for each in phrases[index + 1 : index + 3] if each.subjects and each.subjects[0].report), None)
    if phrases[index].text == "no" and reports and reports.text.endswith(("report", "reports", "rating", "ratings")):
        reports.tags |= {"record"}
    elif phrases[index].text == "no" and noun.has("channel") and Phrases(phrases).has("time"):
        series = context.series(noun.subjects[0])
        measured = series is not None and (context.extent(series.name)[0] > 1 or not context.mentions.adds(series.name))
        if measured and not noun.subjects[0].report and near(phrases, index + 1, 1).text in ("", "for", "on", "at"):
            noun.tags |= {"record"}


def _unbeaten(phrases: list[Phrase], index: int, context: Context) -> None:
    """If no night was shorter than Friday's, that one was the shortest."""
    denial, rest = phrases[index], Phrases(phrases[index : index + 7])
    than, comparative = rest.find("than"), rest.find("more", "less")
    day = near(phrases, phrases.index(than), 1, ("plain", "it")).when if than else None
    if than and comparative and day and day.is_day and denial.text in ("no", "never") and len(rest.whens) == 1:
        extreme = "max" if comparative.has("more") else "min"
        for phrase in (denial, than):
            phrase.become("plain")
        comparative.become(extreme)
        comparative.text = comparative.text.removesuffix(" than")
        _night(phrases, phrases.index(comparative), context)


def _confined(phrases: list[Phrase], index: int, context: Context) -> None:
    """What never left a range was always within it."""
    figure = near(phrases, index, 1, ("plain", "range"))
    denial = next((phrase for phrase in phrases[max(index - 4, 0) : index] if phrase.has("no")), None)
    if denial and figure.amounts and figure.amounts[0].upper is not None:
        denial.become("every")
        phrases[index].become("plain")
    elif not phrases[index].has("except"):
        phrases[index].become("word")


RULES = (
    (("high", "low", "max", "min"), _extreme),
    (("high", "low", "up", "down", *COMPARISONS, *EXTREMES), _night),
    (("high", "low", "max", "min"), _landmark),
    (("missing",), _gap),
    (("fresh", "than", "up", "down", "more", "less", "except"), _preposition),
    (("unlike",), _unlike),
    (("past",), _latest),
    (("time", "word"), _timing),
    (("reach",), _top),
    (("mean", "norm"), _average),
    (("fresh",), _not_until),
    (("number",), _condition),
    (("time", "tally"), _reports),
    (("time",), _event),
    (("time",), _time),
    (("channel",), _adjective),
    (("time",), _working_week),
    (("general",), _associated),
    (("no",), _instead),
    (("no",), _again),
    (("no",), _unrecorded),
    (("no",), _unbeaten),
    (("outside",), _confined),
)

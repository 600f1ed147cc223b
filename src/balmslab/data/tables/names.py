"""What the name of a column says about it: a known channel in some unit, a self-report, a trait, or bookkeeping."""

import re

from balmslab.data.channels import VOCABULARY, Origin
from balmslab.data.formats.form import Signal
from balmslab.data.raw.cells import key, plain

# A unit as it ends a name, as it opens one, and its minutes. An opening `hr` is a heart rate, as in `HR_REM`.
_UNITS = [
    ("(in)?min(ute)?s?", "min(ute)?s", 1),
    ("(in)?(h|hrs?|hours?)", "hrs|hours", 60),
    ("(in)?(s|secs?|seconds?)", "secs|seconds", 1 / 60),
]
# Lengths of time, by name. One whose name gives no unit is taken in that which puts its median within this range.
_LENGTHS = {
    "sleep_minutes": (
        r"(total)?(sleep(duration|time)?|(time|sleepanalysis)?asleep(duration)?|slept)(total)?|tst",
        180,
        720,
    ),
    "in_bed_minutes": (r"(total)?((time|minutes)?inbed(duration)?)|tib", 180, 900),
    "deep_sleep_minutes": (r"deep(sleep)(duration|time)?", 10, 300),
    "rem_sleep_minutes": (r"rem(sleep)(duration|time)?", 10, 300),
    "light_sleep_minutes": (r"light(sleep)(duration|time)?", 60, 600),
    "awake_minutes": (r"waso|wakeaftersleeponset|(time)?awake(duration|time)?", 5, 200),
    "screen_minutes": (r"(total)?screen(on)?(time|duration)?", 30, 900),
    "nap_minutes": (r"naps?(duration|time)?", 0, 0),
    "active_minutes": (r"active(time)?|mvpa", 0, 0),
    "sedentary_minutes": (r"sedentary(time)?", 0, 0),
    "lightly_active_minutes": (r"light(ly)?activ(e|ity)", 0, 0),
    "moderately_active_minutes": (r"(fairly|moderate(ly)?)activ(e|ity)", 0, 0),
    "very_active_minutes": (r"(very|vigorous(ly)?)activ(e|ity)", 0, 0),
}
_STAGES = {"deep_sleep_minutes": "deep", "rem_sleep_minutes": "rem", "light_sleep_minutes": "light(?=sleep)"}
# A pattern for the name without spaces or case, the channel, and the factor to the channel's unit.
_ALIASES: list[tuple[str, str, float | None]] = [
    (r"(total|daily|num|n|number(of)?)?steps?(count(er)?|total|perday|taken|today)?", "steps", 1),
    (r"(total)?calories(burne[dt]|out)?(kcal)?|energyexpenditure(kcal)?", "calories", 1),
    (r"activ(e|ity)(calories|energy)(burned)?(kcal)?", "active_calories", 1),
    (r"(total)?distance(in)?km", "distance_km", 1),
    (r"(total)?distance(in)?(m|met(er|re)s)", "distance_km", 0.001),
    (r"(total)?distance(in)?mi(les)?", "distance_km", 1.609344),
    (r"(mean|avg|average)?(heartrate|hr)(mean|avg)?(bpm)?|bpm", "heart_rate", 1),
    (r"(rest(ing)?(heartrate|hr|pulse)|rhr)(bpm)?", "resting_hr", 1),
    (r"(mean|avg|average)?(hrv(rmssd)?|rmssd|heartratevariability)(ms)?", "hrv_rmssd", 1),
    (r"(hrv)?sdnn(ms)?", "hrv_sdnn", 1),
    (r"(spo2|bloodoxygen|oxygensaturation)(pct)?", "blood_oxygen", 1),
    (r"(respirat(ory|ion)|breathing)rate(rpm)?", "respiratory_rate", 1),
    (r"skintemp(erature)?(c|celsius)?", "skin_temp", 1),
    (r"sleepeff(iciency)?(pct|percent)?", "sleep_efficiency", 1),
    (r"floors(climbed)?", "floors", 1),
    (r"(phone|screen|num|n)?unlock(s|count)", "unlock_count", 1),
    ("mvpa", "active_minutes", 1),
    *(
        (rf"({what}){ending}|(total)?({opening})(of)?({what})", channel, factor)
        for channel, what in [*((name, each[0]) for name, each in _LENGTHS.items()), *_STAGES.items()]
        for ending, opening, factor in _UNITS
    ),
    *((what, channel, None) for channel, (what, _, most) in _LENGTHS.items() if most),
]
_MAKER = re.compile(r"(fitbit|garmin|oura|whoop|apple_?watch|watch|polar|withings|actigraph|empatica|wearable|ring)_")
_ASIDE = re.compile(r"\s*[(\[](count|count/min|steps|avg|bpm|kcal|ms|%|tst|tib|waso)[)\]]", re.IGNORECASE)
_LATER = re.compile(r"(.*_)?(next|tomorrow|future|following|lead_?\d*|t_?plus_?\d+|norm)(_.*)?|y|target")
_SELF_REPORT = re.compile(
    r"mood|stress|anxi|depress|happ[iy]|fatigue|tired|wellbeing|well_being|wellness|lonel|worr[iy]|irritab|nervous"
    r"|sleepiness|soreness|readiness|satisf|motivat|valence|arousal|craving|symptom|quality|rating|likert|perceived"
    r"|affect|panas|subjective|self_?report|feel|relax|cheer|upset|slider|question|answer"
    r"|(^|_)(sad(ness)?|pain|calm|angry|anger|energy|focus|tense|ema|esm|vas|rpe|label|outcome|q\d+|item_?\d+)($|_)"
    r"|(^|_)(phq|gad|pss|bdi|dass|cesd|stai|isi|psqi|who_?5)(\d|$|_)"
)
_BOOKKEEPING = re.compile(
    r"((row|day|week|date|time|record|obs)_?)?index|row(_?(no|number))?|x|weekday|weekend|dow|month|year|hour|minute"
    r"|(study_?|part)?(day|week|night|beep|wave|visit|session)(_?(no|nr|num|number|of_?(week|study)))?|time_value"
    r"|(interval|record|entry|log)_(no|nr|number)"
    r"|(.*_)?(goal|version|battery|offset|epoch|confidence)(_.*)?|.*(goal|time_?stamp.*|time_?zone.*)"
)
_IDENTIFYING = re.compile(
    r"(.*_)?(id|idx|uuid|code|name|e_?mail|mail|address|ip|zip|post_?code|dob|mrn|ssn|imei|lat|lon|lng|long|phone|mobile)"
    r"|.*(latitude|longitude|birth|coordinate|phone_?(no|number)|serial|(user|log|device|record|subject|beep)id).*"
    r"|(lat|lon|lng|gps)(_(deg|degrees|x|y|mean))?"
)
_DEMOGRAPHIC = re.compile(
    r"(baseline_)?(age|sex|gender|height|weight|bmi|body_mass_index)(_(in_)?(years?|yrs?|y|cm|m|in|kg|lbs?|at_birth|baseline))?"
)
_UNIT = re.compile(
    r"(^|_)(n|num|counts?|calls|messages|cups|drinks|glasses|floors|h|hrs|hours|min|mins|minutes|km|mg|ml|kg|bpm)($|_)"
)
_OF_SLEEP = re.compile(r"sleep|night|nocturn|snor|awak|(^|_)(n?rem|waso|tst|tib|sol|se|deep|bed)($|_)")
VITALS = {"heart_rate", "resting_hr", "hrv_rmssd", "hrv_sdnn", "blood_oxygen", "respiratory_rate", "skin_temp"}
_NIGHTLY = {"in_bed_minutes", "awake_minutes"}


def known_signal(name: str) -> Signal | None:
    """The vocabulary's channel for a column. Its factor is None if the name gives no unit."""
    name = _ASIDE.sub("", name) or name
    short = key(_MAKER.sub("", plain(name), count=1) if _MAKER.match(plain(name)) else name)
    if channel := next((channel for channel in VOCABULARY if key(channel) == short), None):
        return Signal(channel)
    return next(
        (Signal(channel, factor) for pattern, channel, factor in _ALIASES if re.fullmatch(pattern, short)), None
    )


def unit_of(channel: str, median: float) -> tuple[str, float] | None:
    """The unit, and the minutes in it, of a length of time whose name gives none."""
    _, least, most = _LENGTHS[channel]
    units = {"hours": 60, "minutes": 1, "seconds": 1 / 60, "milliseconds": 1 / 60_000}
    return next(((unit, factor) for unit, factor in units.items() if least <= median * factor <= most), None)


def origin_of(name: str) -> Origin | None:
    name = plain(name)
    return "phone" if re.match("(smart)?phone_", name) else "wearable" if _MAKER.match(name) else None


def is_nightly(channel: str) -> bool:
    if channel in VOCABULARY:
        return "sleep" in channel or channel in _NIGHTLY
    return bool(_OF_SLEEP.search(channel))


def sounds_self_reported(name: str) -> bool:
    return bool(_SELF_REPORT.search(plain(name))) and not origin_of(name) and not re.search("kcal|kj", plain(name))


def is_bookkeeping(name: str) -> bool:
    """Whether a column numbers rows or days, or is a setting. A model that saw it would not know the person by it."""
    return bool(_BOOKKEEPING.fullmatch(plain(name)))


def may_hold_later_days(name: str) -> bool:
    """As a lead does, a score normed over the whole study, or the label of a table that was made for a model."""
    return bool(_LATER.fullmatch(plain(name)))


def is_identifying(name: str) -> bool:
    return bool(_IDENTIFYING.fullmatch(plain(name)))


def is_demographic(name: str) -> bool:
    return bool(_DEMOGRAPHIC.fullmatch(plain(name)))


def names_a_unit(name: str) -> bool:
    """Whether a name says that its numbers count or measure something, which a rating does not."""
    return bool(_UNIT.search(plain(name)))

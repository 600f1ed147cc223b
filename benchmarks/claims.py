"""The claim checker's accuracy, and its speed in CPU time on one core.

python benchmarks/claims.py [LABELLED.jsonl ...]
"""

import json
import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path

from statsmodels.stats.proportion import proportion_confint

from balmslab.claims import FAULTS, MAX_LENGTH, check
from balmslab.claims.planting import plant
from balmslab.errors import UserError
from balmslab.evidence import Window

HELD_OUT = Path(__file__).parent / "data" / "claims-held-out.jsonl"
ALL_TRUE = HELD_OUT.with_name("claims-held-out-true.jsonl")
DEVELOPMENT = HELD_OUT.with_name("claims-development.jsonl")
# Each measure is a share of some sentences: its target, whether that is a floor, which sentences, and which count.
MEASURES = {
    "precision": (0.90, True, "flagged", "faulty"),
    "recall": (0.80, True, "faulty", "flagged"),
    "true confirmed": (0.75, True, "true", "confirmed"),
    "faulty passed": (0.05, False, "faulty", "passed"),
    "false alarms": (0.04, False, "sound", "flagged"),
}
PASSES = 5  # the fastest counts, since other work on the machine only ever adds time
RATE_TARGET = 100  # rationales a second, at 14 days and on the held-out set
SECONDS_TARGET = 5  # for any one text

LEVELS = {"steps": 8000, "sleep_minutes": 420, "resting_hr": 62, "screen_minutes": 200, "outgoing_calls": 5}
RATIONALE = """**Sleep** averaged {hours:.1f} hours over the last seven nights, about 30 minutes less than in the \
first week.
The shortest night was {sleep} minutes, on day {day}. Steps fell from {steps:,} on day 1 to 6,400 yesterday, and were \
under 7,000 on five days. Resting heart rate has been climbing steadily, and is higher at weekends than on weekdays. \
Screen time ranged from 150 to 260 minutes, while no calls were recorded on day 4. Short sleep often goes with strain, \
so I predict a stress score of 3 out of 5."""
# Repeated up to the limit on length, to find work that grows faster than the text.
HARD = {
    "rationales": RATIONALE.format(hours=7, sleep=350, day=3, steps=9000) + " ",
    "one sentence": "steps 5, ",
    "digits": "1",
    "brackets": "((steps) 8000 ",
    "full stops": "a. ",
    "long lists": "Steps were " + "7001, " * 110 + "on weekends. ",
    "long clauses": "Steps, " + "the, " * 115 + "fell. ",
    "many times": "Steps were " + "7001 on Friday, " * 60 + "or so. ",
    "tables": "| Steps | Day 1 | Week 2 | Mean |\n|-|-|-|-|\n"
    + "| Activity lately vs usual | 9% | 7001 | 9001 |\n" * 99,
    "wrapped lines": "steps were 7001 on Friday and had fallen by some 9% in the week that\n",
    "vague times": "Activity fell 9% lately vs usual. It rose from 7001 to 9001 early on. ",
}


def window(length, rng):
    dates = [date(2023, 1, 1) + timedelta(days) for days in range(length)]
    channels = [
        {"name": name, "values": [round(rng.gauss(level, level / 8)) for _ in dates]} for name, level in LEVELS.items()
    ]
    return Window.from_record({"dates": dates, "channels": channels})


def read(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]


def outcomes(record, claims):
    """What is so of each labelled sentence. A claim belongs to the sentence that holds its midpoint."""
    for sentence in record["sentences"]:
        own = (
            claim for claim in claims if 2 * sentence["start"] <= claim["start"] + claim["end"] < 2 * sentence["end"]
        )
        verdicts = {claim["verdict"] for claim in own}
        faulty, flagged = sentence["label"] in FAULTS, not verdicts.isdisjoint(FAULTS)
        yield {
            "true": sentence["label"] == "supported",
            "sound": not faulty,
            "faulty": faulty,
            "flagged": flagged,
            "confirmed": "supported" in verdicts and not flagged,
            "passed": verdicts == {"supported"},
        }


def accuracy(title, records, found=None):
    """Prints each measure with its 95% Wilson interval, and says whether all meet their targets."""
    found = found or [[each.to_record() for each in check(record["text"], record)] for record in records]
    sentences = [outcome for pair in zip(records, found, strict=True) for outcome in outcomes(*pair)]
    print(f"{title}: {len(sentences)} model-labelled sentences in {len(records)} texts")
    met = []
    for name, (target, is_floor, among, counted) in MEASURES.items():
        applies = name != "precision" or any(sentence["faulty"] for sentence in sentences)
        if applies and (hits := [sentence[counted] for sentence in sentences if sentence[among]]):
            share, (low, high) = sum(hits) / len(hits), proportion_confint(sum(hits), len(hits), method="wilson")
            met.append(share >= target if is_floor else share <= target)
            verdict = f"target {target:.2f} {'met' if met[-1] else 'MISSED'}"
            print(f"{name:>15}: {share:.3f} ({sum(hits)}/{len(hits)}; {low:.2f} to {high:.2f}), {verdict}")
    return all(met)


def planted(records):
    """Prints the checker's recall of a fault planted in each place of each text in turn."""
    found = [each for record in records for each in plant(record["text"], Window.from_record(record))]
    for kind in ("figure", "day", "direction"):
        caught = [was_caught for place, was_caught in found if place.kind == kind]
        print(f"{kind:>15}: {sum(caught) / max(len(caught), 1):.3f} of {len(caught)} planted faults caught")


def dense(length, rng, count=60):
    """Rationales with a dozen claims, about half of them false."""
    for _ in range(count):
        figures = {"hours": rng.uniform(6, 8), "sleep": rng.randint(300, 400), "steps": rng.randint(7000, 9000)}
        yield window(length, rng).to_record() | {"text": RATIONALE.format(day=rng.randint(1, 7), **figures)}


def rate(name, records):
    passes = [sum(seconds(record["text"], record)[0] for record in records) for _ in range(PASSES)]
    words = sum(len(record["text"].split()) for record in records) / len(records)
    fastest, slowest = len(records) / min(passes), len(records) / max(passes)
    print(f"{name:>15}: {fastest:.0f} rationales a second (slowest pass {slowest:.0f}), of {words:.0f} words")
    return fastest


def seconds(text, record):
    start = time.process_time()
    try:
        outcome = f"{len(check(text, record))} findings"
    except UserError:
        outcome = "refused"
    return time.process_time() - start, outcome


def main():
    rng = random.Random(0)
    held_out = read(HELD_OUT)
    accurate = [accuracy(Path(path).name, read(path)) for path in (HELD_OUT, ALL_TRUE, DEVELOPMENT, *sys.argv[1:])]
    planted(read(ALL_TRUE))
    rates = {length: rate(f"{length} days", list(dense(length, rng))) for length in (7, 14, 90, 365)}
    fast = min(rates[14], rate("held-out", held_out)) >= RATE_TARGET
    year = window(365, rng)
    texts = {name: (unit * MAX_LENGTH)[:MAX_LENGTH] for name, unit in HARD.items()}
    timings = {name: seconds(text, year) for name, text in (texts | {"1 MB": "steps 5, " * 111_112}).items()}
    for name, (taken, outcome) in timings.items():
        print(f"{name:>15}: {taken:.2f} s, {outcome}")
    return int(not (all(accurate) and fast and max(taken for taken, _ in timings.values()) <= SECONDS_TARGET))


if __name__ == "__main__":
    sys.exit(main())

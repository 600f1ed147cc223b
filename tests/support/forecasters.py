"""Scripted backbones for ``grounded`` that know as much as the simulator's oracle, or nothing."""

import re
import zlib
from collections import defaultdict

from support.server import follow_schema

from balmslab import describe_person
from balmslab.agents.figures import number


def forecaster(choose, sure=100):
    """It puts ``sure`` percent on the point that ``choose(call)`` gives, of 1 to 5, and the rest beside that."""

    def script(call):
        if "probabilities" not in call.fields:
            return follow_schema(call)
        point = int(choose(call))
        chances = [sure if each == point else (100 - sure) // 2 * (abs(each - point) == 1) for each in range(1, 6)]
        return {"evidence": [], "interpretation": "", "probabilities": chances}

    return script


def knowing(cases, column):
    """Finds the case from the prompt, and gives a column of the cases' table: ``best`` or ``label``."""
    alike = defaultdict(list)  # two people may have one age and gender, and only their readings tell them apart
    for row in range(len(cases)):
        case = cases[row]
        readings = [f" | {number(value)}" for values in case.recorded().values() for value in values[-7:]]
        alike[describe_person(case), f"{case.date:%Y-%m-%d}"].append((readings, cases.table[column].iloc[row]))

    def choose(call):
        person = re.search(r"Person:\n(.*)", call.body["messages"][-1]["content"])[1]
        found, text = alike[person, re.search(r"the target day, is \w+ ([\d-]+)", call.text)[1]], call.text
        return max(found, key=lambda each: sum(reading in text for reading in each[0]))[1]

    return choose


def at_random(call):
    return 1 + zlib.crc32(call.text.encode()) % 5

import subprocess
import sys

import pytest
from support.notebooks import run_cells

from balmslab.study.fingerprint import fingerprint

CELL = '''
import dataclasses, functools, threading
import dspy, numpy as np, pandas as pd
from sklearn.linear_model import Ridge

WORDS, TABLE, WEIGHTS, unused = {"calm", "tense"}, pd.DataFrame({"a": [1.5]}), np.array([0.25]), 7

class Read(dspy.Signature):
    """Read the days."""
    days: str = dspy.InputField(desc="oldest first")

@functools.cache
def helper(value, factor=2):
    return [value * factor for _ in WORDS]

LEAST, squash = 41, np.tanh

def chosen(table):
    return table.query("a > @LEAST"), "label ~ squash(a)"

chosen.floor = 51

def closed_over(limit):
    return lambda value: min(value, limit)

@dataclasses.dataclass
class Options:
    depth: int = 3

class Base(dspy.Module):
    bias = 0.1

class Agent(Base):
    def __init__(self):
        self.step, self.other = dspy.Predict(Read), dspy.ChainOfThought("question -> answer")
        self.cap, self.lock, self.model, self.options = closed_over(9), threading.Lock(), Ridge(alpha=1.0), Options()

    @property
    def size(self):
        return 11

    @staticmethod
    def clean(text):
        return text.lower()

    def forward(self, case):  # a remark
        return helper(TABLE, WEIGHTS), chosen, case.unused
'''


def of(tmp_path, cell):
    code = "from balmslab.study.fingerprint import fingerprint\nfound = fingerprint(Agent())"
    return run_cells(tmp_path, [cell, code])[0]["found"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Read the days", "Skim the days"),
        ("oldest first", "newest first"),
        ("days: str", "days: list[str]"),
        ("question ->", "query ->"),
        ('"tense"', '"tired"'),
        ("[1.5]", "[2.5]"),
        ("[0.25]", "[0.75]"),
        ("factor=2", "factor=3"),
        ("value * factor", "value + factor"),
        ("closed_over(9)", "closed_over(8)"),
        ("alpha=1.0", "alpha=2.0"),
        ("int = 3", "int = 4"),
        ("bias = 0.1", "bias = 0.2"),
        ("return 11", "return 12"),
        ("lower", "upper"),
        ("= 41", "= 42"),
        ("np.tanh", "np.sign"),
        ("= 51", "= 52"),
    ],
)
def test_an_edit_changes_it(tmp_path, old, new):
    assert of(tmp_path, CELL.replace(old, new)) != of(tmp_path, CELL)


@pytest.mark.parametrize(
    ("old", "new"), [("a remark", "another"), ("class Base", "\n\nclass Base"), ("]), 7", "]), 8")]
)
def test_a_comment_a_blank_line_or_an_unused_variable_does_not(tmp_path, old, new):
    assert old in CELL
    assert of(tmp_path, CELL.replace(old, new)) == of(tmp_path, CELL)


def test_it_is_the_same_in_another_process():
    code = f"{CELL}\nfrom balmslab.study.fingerprint import fingerprint\nprint(fingerprint(Agent()))"
    assert len({subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)}) == 1


def test_what_is_too_deep_to_read_matches_nothing():
    deep = []
    for _ in range(5000):
        deep = [deep]
    assert fingerprint(deep) != fingerprint(deep)

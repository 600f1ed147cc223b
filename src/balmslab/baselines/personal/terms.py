"""The columns of the ordinal regression, each with its prior and the driver that it belongs to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from balmslab.baselines.effects import Shifts
from balmslab.baselines.features.reports import Population, Reports
from balmslab.baselines.features.smoothing import LONG, MEDIUM, OWN_SHARE, SMOOTHERS
from balmslab.cases.arrays import Array

# The weights of a person's own figures are drawn towards adding up to the weight of the population's. Otherwise a
# few training people who happen to be alike would teach the model that nobody differs from them.
_TIE = 30
_EARLY_HALF_LIFE = 4  # in reports
_LOGITS = 1.7  # log odds in one standard deviation of a bell-shaped label


@dataclass(frozen=True)
class Terms:
    """Cases-by-cuts-by-columns ``values``. Their weights are drawn towards ``start`` by the matrix ``penalty``.

    The starts alone make a model too: the person's recent reports, pooled with everybody's.
    """

    values: Array
    kind: NDArray[np.str_]  # a kind of driver; "level" of a channel; "reference" for what is the same in every case
    name: NDArray[np.str_]
    start: Array
    penalty: Array


class _Block(NamedTuple):
    kind: str
    values: Array
    penalty: float
    start: Array | float = 0.0
    name: str = ""
    tie: Array | float = 0.0  # each weight's part in the sum that _TIE draws towards zero


def terms(population: Population, reports: Reports, items: list[str], shifts: Shifts, cuts: Array) -> Terms:
    steady, own_log_odds = reports.steadiness[:, None, None], population.own_log_odds(reports, cuts)
    distance = ((population.mean - cuts) / population.unit)[None, :, None]
    now, answers = shifts.now[:, None, None], reports.items.T[:, :, None, None]
    count = reports.count[:, None, None]
    early = 0.5 ** (count / _EARLY_HALF_LIFE)
    blocks = [
        _Block("reference", logit(population.above(cuts))[None, :, None], penalty=1, start=1, tie=-_LOGITS),
        _Block("reference", distance, penalty=1, tie=-1),
        _Block("reference", np.ones((1, 1, 1)), penalty=1),
        _Block("history", own_log_odds, penalty=4, start=np.eye(SMOOTHERS)[MEDIUM], tie=_LOGITS * OWN_SHARE),
        # A bad report after a bad night says less about the person than one after a good night.
        _Block("history", (reports.levels - shifts.earlier)[:, None], penalty=0.5, tie=OWN_SHARE),
        _Block("history", steady * reports.levels[:, None], penalty=20),
        _Block("history", steady * distance, penalty=2),
        # First reports are unlike later ones: they say less about the person, and have their own mean and spread.
        _Block("history", early * reports.levels[:, None, [LONG]], penalty=0.5, start=-1),
        _Block("history", (early - 1) * distance, penalty=2, tie=1),
        _Block("history", early - 1, penalty=2),
        _Block("history", reports.item_levels[:, None], penalty=10),
        _Block("weekday", reports.calendar[:, None], penalty=40),
        _Block("channel", now, penalty=0.5, start=1.5),
        _Block("channel", steady * now, penalty=2),
        _Block("level", shifts.level[:, None, None], penalty=2, start=_LOGITS),
        _Block("profile", shifts.profile[:, None, None], penalty=2, start=_LOGITS),
    ]
    for item, answer in zip(items, answers, strict=True):
        blocks += [_Block("item", answer, penalty=1, name=item), _Block("item", steady * answer, penalty=2, name=item)]

    widths = [block.values.shape[-1] for block in blocks]
    values, (start, tie) = np.empty((len(now), len(cuts), sum(widths))), np.empty((2, sum(widths)))
    for block, width, end in zip(blocks, widths, np.cumsum(widths), strict=True):
        own = slice(end - width, end)
        values[..., own], start[own], tie[own] = block.values, block.start, block.tie
    return Terms(
        values=values,
        kind=np.repeat([block.kind for block in blocks], widths),
        name=np.repeat([block.name for block in blocks], widths),
        start=start,
        penalty=np.diag(np.repeat([block.penalty for block in blocks], widths)) + _TIE * np.outer(tie, tie),
    )

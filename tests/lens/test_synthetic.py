from collections import Counter

import numpy as np
import pytest

from balmslab.agents.figures import number
from balmslab.lens.questions import MOVES, Facts
from balmslab.lens.streams import Stream
from balmslab.lens.synthetic import invent


def invented(values, count=300):
    like, rng = Stream("Steps", "Steps", np.array(values, dtype=float)), np.random.default_rng(0)
    return [invent(like, rng) for _ in range(count)]


@pytest.mark.parametrize("values", [[5], [0, 0, 0], [np.nan, -3.2], [0.001, 0.004, np.nan], [9e6, 0, 1] * 40])
def test_a_synthetic_stream_could_have_come_from_the_same_sensor(values):
    for stream in invented(values, 60):
        recorded = stream.values[~np.isnan(stream.values)]
        assert (stream.name, len(stream.values)) == ("Steps", len(values))
        assert len(recorded)
        assert np.isfinite(recorded).all()
        assert recorded.min() >= 0 or np.nanmin(values) < 0
        assert [float(number(value)) for value in recorded] == recorded.tolist()  # its digits lose nothing


def test_every_answer_is_met_whatever_the_stream_that_is_imitated_shows():
    facts = [Facts.of(stream) for stream in invented([400, 410, 420, 430, 440, 450, 460], 700)]
    peaks = Counter(each.peak for each in facts)
    assert min(peaks[day] for day in range(1, 8)) > 50
    assert min(Counter(each.trend for each in facts)[move] for move in MOVES.values()) > 50
    assert len({each.missing for each in facts}) == 7

from itertools import combinations

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from balmslab.lens import pretraining  # noqa: E402
from balmslab.lens.model import LensModel  # noqa: E402
from balmslab.lens.questions import Facts  # noqa: E402
from balmslab.lens.recipe import Recipe  # noqa: E402
from balmslab.lens.streams import Stream  # noqa: E402


@pytest.fixture
def model(tiny_backbone):
    return LensModel(Recipe(tiny_backbone(), False, 8, 4, (0, 1), 1, 1e-3, 0))


def test_the_summary_places_a_peak_in_either_patch_of_streams_that_it_has_not_seen(model):
    def peaks_placed():
        with torch.no_grad():
            nearest = (model.encoder.summary(streams).flatten(1) @ targets.T).argmax(dim=1)
        return np.mean([facts[own].peak == facts[near].peak for own, near in enumerate(nearest)])

    rng, words = np.random.default_rng(1), pretraining._words(model.embed)
    streams = [Stream("Steps", "Steps", rng.normal(400, 30, 12)) for _ in range(200)]
    facts = list(map(Facts.of, streams))
    targets = torch.stack([pretraining._target(words, each, 2).flatten() for each in facts])
    assert peaks_placed() < 0.3
    pretraining.pretrain(model.encoder.summary, model.embed, streams[:1], steps=60, seed=0)
    assert peaks_placed() > 0.9


@pytest.mark.parametrize("lead", ["", "was"])  # some tokenizers put one and the same token before each digit
def test_different_facts_have_different_targets(model, lead):
    words = pretraining._words(lambda text: model.embed(lead + text if text.isdigit() else text))
    week = [(0, 1, "rose"), (0, 2, "rose"), (1, 1, "rose"), (2, 1, "rose"), (0, 1, "fell"), (0, None, None)]
    year = [(0, peak, "rose") for peak in (1, 2, 11, 12, 21, 102, 120)] + [(0, 1, "fell"), (363, None, None)]
    for facts, vectors in ((week, 1), (year, 3)):
        targets = [pretraining._target(words, Facts(*each), vectors).flatten() for each in facts]
        assert all(torch.cosine_similarity(one, other, dim=0) < 0.95 for one, other in combinations(targets, 2))


@pytest.mark.parametrize("peak", [4, 14, 22, 41, 107])
def test_a_peaks_digits_are_in_its_target_in_the_order_of_writing(model, peak):
    words = pretraining._words(model.embed)
    target = pretraining._target(words, Facts(0, peak, None), 3)
    nearest = torch.stack([words[digit] for digit in "0123456789"]).matmul(target.T).argmax(dim=0)
    assert "".join(map(str, nearest.tolist())).startswith(str(peak))


@pytest.mark.parametrize(("days", "vectors"), [(1, 2), (9, 3), (10, 4), (100, 16), (3650, 461)])
def test_a_stream_of_any_length_takes_the_vectors_that_are_counted_for_it(model, days, vectors):
    stream = Stream("Steps", "Steps", np.arange(days, dtype=float))
    assert len(model.encoder(stream)) == model.count(stream) == vectors

"""The summariser learns to read before the language model sees it.

A pass through the backbone costs hundreds of times one through the summariser. So it first learns alone, from far more
synthetic streams than the backbone could be shown, to give vectors that the backbone will find easy to read.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor, nn

from balmslab.lens.encoder import Summariser
from balmslab.lens.questions import MOVES, Facts
from balmslab.lens.recipe import schedule
from balmslab.lens.streams import COUNTS, Stream
from balmslab.lens.synthetic import invent
from balmslab.progress import progress

_BATCH = 64
_LEARNING_RATE = 2e-3

Embed = Callable[[str], Tensor]  # the backbone's embedding of each of a text's tokens


def pretrain(summariser: Summariser, embed: Embed, streams: Sequence[Stream], steps: int, seed: int) -> float:
    """Each step is on synthetic streams like one of ``streams``. Returns the mean loss of the last tenth of them."""
    rng, target = np.random.default_rng(seed), cache(partial(_target, _words(embed)))
    optimiser = torch.optim.AdamW(summariser.parameters(), betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    losses = []
    for step in progress(range(steps), label="Pretraining the encoder", unit="step"):
        like = streams[int(rng.integers(len(streams)))]
        batch = [invent(like, rng) for _ in range(_BATCH)]
        wanted = torch.stack([target(Facts.of(each), like.summary_vectors) for each in batch])
        loss = nn.functional.mse_loss(summariser(batch), wanted)
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * schedule(step, steps, falling=0.6)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
    return float(np.mean(losses[-max(steps // 10, 1) :]))


def _words(embed: Embed) -> dict[str, Tensor]:
    """What sets each word of an answer apart from the others of its kind, whose embeddings are much alike."""
    words: dict[str, Tensor] = {}
    for kind in ("0123456789", COUNTS, list(MOVES.values())):
        written = [each if each.isdigit() else f" {each.split()[0]}" for each in kind]
        own = torch.stack([embed(word).float().sum(dim=0) for word in written])
        words |= zip(kind, nn.functional.normalize(own - own.mean(dim=0), dim=1), strict=True)
    return words


def _target(words: dict[str, Tensor], facts: Facts, vectors: int) -> Tensor:
    """Sums of the facts' words, which the backbone already knows how to repeat.

    The peak's digits go one to a vector, in the order of writing: the backbone is very slow to take two from one. Each
    vector after the first has a mark that is no word. A stream that needs several has its gaps counted in its header.
    """
    sums = words["0"].new_zeros(vectors, len(words["0"]))
    for place, digit in enumerate(str(facts.peak or "")):
        sums[place] += words[digit]
    for place in range(1, vectors):
        sums[place] += words["0"].roll(place)
    if vectors == 1:
        sums[0] += words[COUNTS[facts.missing]]
    if facts.trend:
        sums[0] += words[facts.trend]
    return nn.functional.layer_norm(sums, sums.shape[1:])

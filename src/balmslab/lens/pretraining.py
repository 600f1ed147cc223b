"""The summariser learns to read before the language model sees it.

A pass through the backbone costs hundreds of times one through the summariser. So it first learns alone, from far more
synthetic streams than the backbone could be shown, to give a vector that the backbone will find easy to read.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor, nn

from balmslab.lens.encoder import Summariser
from balmslab.lens.questions import COUNTS, MOVES, Facts
from balmslab.lens.recipe import schedule
from balmslab.lens.streams import Stream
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
        loss = nn.functional.mse_loss(summariser(batch), torch.stack([target(Facts.of(each)) for each in batch]))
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


def _target(words: dict[str, Tensor], facts: Facts) -> Tensor:
    """The sum of the facts' words, which the backbone already knows how to repeat.

    A number's last digit is such a word. Each digit before it is rolled to a place of its own, or 12 could not be told
    from 21. The backbone is slow to learn a rolled digit, and this way a fortnight's peak needs only one.
    """
    peak, missing = str(facts.peak or ""), str(facts.missing)
    terms = [words[word] for word in (peak[-1:], COUNTS[facts.missing % 10], facts.trend) if word]
    for first, digits in enumerate((peak, missing), 1):
        terms += [words[digit].roll(first + 2 * place) for place, digit in enumerate(reversed(digits[:-1]))]
    total = torch.stack(terms).sum(dim=0)
    return nn.functional.layer_norm(total, total.shape)

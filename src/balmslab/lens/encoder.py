"""The encoder: a stream in, one vector a patch out, and for a daily stream a summary after them."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import rankdata
from torch import Tensor, nn

from balmslab.lens.streams import Stream

_POSITION_WIDTH = 16
_POSITIONS = 4096  # values further back than this share the last one
_QUIET = 0.3  # positions are the same in every stream, and at full strength would drown what differs
_HIDDEN = 512
_SUMMARY_PATCH = 8
_DIGITS = 4  # of the longest window
_GAIN = 4.0  # far louder than a word, so that a patch can still be read in the backbone's later layers


class PatchEncoder(nn.Module):
    """Each patch passes through one shared MLP, to the width of the language model."""

    def __init__(self, patch: int, width: int) -> None:
        super().__init__()
        self.patch = patch
        self.patches = _PatchLayer(patch, readings=1)
        self.projection = _projection(width)
        self.summary = Summariser(width)

    def forward(self, stream: Stream) -> Tensor:
        vectors = self.projection(self.patches([stream.shape[None]], stream.daily))[0]
        return _GAIN * (torch.cat([vectors, self.summary([stream])[0]]) if stream.daily else vectors)


class Summariser(nn.Module):
    """What no patch can tell alone: where the peak is, how much is missing, and the trend.

    It is also given each value's rank, since among some weeks of values an MLP often takes the second for the first.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.patches = _PatchLayer(_SUMMARY_PATCH, readings=2)
        self.hidden = nn.Sequential(nn.Linear(_HIDDEN, _HIDDEN), nn.GELU())
        self.heads = nn.ModuleList(_projection(width) for _ in range(_DIGITS))

    def forward(self, streams: Sequence[Stream]) -> Tensor:
        """Streams by vectors. The streams are daily, and of one length."""
        shapes = np.array([stream.shape for stream in streams])
        ranks = rankdata(-shapes, method="ordinal", axis=1, nan_policy="omit")
        patches = self.patches([shapes, 2 / ranks**2], daily=True)
        hidden = self.hidden(patches.sum(dim=1) / patches.shape[1] ** 0.5)
        return torch.stack([head(hidden) for head in islice(self.heads, streams[0].summary_vectors)], dim=1)


class _PatchLayer(nn.Module):
    """The first layer of an MLP over patches.

    A value enters with a flag for whether it is missing, a learned embedding of its position, and the product of value
    and position, which shortens training. Positions count back from the cutoff, so the newest value has the same place
    in a stream of any length. Days and sub-day slots have a table of positions each.
    """

    def __init__(self, patch: int, readings: int) -> None:
        super().__init__()
        self.patch = patch
        self.positions = nn.Embedding(2 * _POSITIONS, _POSITION_WIDTH)
        self.linear = nn.Linear(patch * (1 + readings) * (1 + _POSITION_WIDTH), _HIDDEN, bias=False)
        nn.init.normal_(self.linear.weight, std=(2 * patch) ** -0.5)

    def forward(self, readings: Sequence[NDArray[np.float64]], daily: bool) -> Tensor:
        """Each of the ``readings`` is streams by values, with NaN for a gap. The result is streams by patches."""
        given = torch.from_numpy(np.stack(readings, axis=2)).to(self.linear.weight)
        streams, count, _ = given.shape
        back = torch.arange(count - 1, -1, -1, device=given.device).clamp(max=_POSITIONS - 1)
        places = self.positions(back + _POSITIONS * daily).expand(streams, -1, -1) * _POSITION_WIDTH**-0.5
        # A missing value adds nothing through its own weights, and its flag tells it from a value at the mean.
        values, missing = given.nan_to_num(0.0), given[..., :1].isnan().float()
        products = (values[..., None] * places[:, :, None]).flatten(2)
        joined = torch.cat([values, missing, _QUIET * places, products], dim=2)
        padded = nn.functional.pad(joined, (0, 0, -count % self.patch, 0))  # the oldest patch may be short
        return nn.functional.gelu(self.linear(padded.reshape(streams, -1, self.linear.in_features)))


def _projection(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(_HIDDEN, width), nn.LayerNorm(width))

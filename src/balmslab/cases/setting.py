"""What a case is allowed to hold: the track, the cutoff, the look-back, the channels and the horizon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from balmslab.data.channels import VOCABULARY
from balmslab.data.cube import Cube
from balmslab.errors import UserError, unknown

Cutoff = Literal["report_time", "end_of_day"]
_SOURCES = {"all": {"wearable", "phone", "other"}, "wearable": {"wearable"}, "phone": {"phone"}}


@dataclass(frozen=True)
class Setting:
    """One point of a run's grid. ``channels`` names a set of channels, and ``Cases`` fills in ``target``."""

    inputs: str = "sensors"
    cutoff: Cutoff = "report_time"
    lookback: int = 14
    channels: str = "all"
    horizon: int = 0
    target: str = ""

    def __post_init__(self) -> None:
        if self.inputs.split("+")[0] != "sensors":
            raise UserError(f"`inputs` is {self.inputs!r}, but a track begins with `sensors`, as in sensors+history.")

    @property
    def history(self) -> bool:
        return "history" in self.inputs.split("+")

    @property
    def items(self) -> list[str]:
        """The other items of the same report that the track shows."""
        return [part for part in self.inputs.split("+")[1:] if part != "history"]


def channel_set(cube: Cube, name: str, own_sets: Mapping[str, Sequence[str]]) -> list[str]:
    """The cube's channels in a set. A user's set may name a channel of the vocabulary that this cube lacks."""
    if name in own_sets:
        for channel in own_sets[name]:
            if channel not in cube.channels and channel not in VOCABULARY:
                raise unknown("channel", channel, cube.channels)
        members = [channel for channel in dict.fromkeys(own_sets[name]) if channel in cube.channels]
    elif name in _SOURCES:
        members = [channel for channel, about in cube.channels.items() if about.source in _SOURCES[name]]
    else:
        raise unknown("channel set", name, [*_SOURCES, *own_sets])
    if not members:
        raise UserError(f"The {cube.dataset} data have no channel of the set {name!r}.")
    return members

"""The personal model: a distribution over the scale from a person's own past. docs/personal.md describes it."""

from balmslab.baselines.personal.drivers import Driver as Driver
from balmslab.baselines.personal.model import Personal as Personal

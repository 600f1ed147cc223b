"""An agent whose figures come from code, and whose own words are checked before they stand. See docs/agents.md."""

from balmslab.agents.grounded.agent import Grounded as Grounded

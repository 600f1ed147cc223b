"""An agent that says only true things: code finds the facts, and a model chooses and words them. See docs/agents.md."""

from balmslab.agents.grounded.agent import Grounded as Grounded

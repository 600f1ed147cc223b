"""Compiling an agent with DSPy's optimisers."""

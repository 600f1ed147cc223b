"""Verdicts on typed claims. Every figure comes from ``balmslab.evidence``."""

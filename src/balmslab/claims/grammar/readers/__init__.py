"""Frames to statements: one module for each kind of claim."""

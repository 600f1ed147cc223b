"""Check what a text says about a window of daily data, by computation and with no model."""
# ruff: noqa: F401 (the imports are the package's interface)

from balmslab.claims.checker import MAX_LENGTH, check, check_file
from balmslab.claims.findings import FAULTS, Finding, Verdict, unchecked_share

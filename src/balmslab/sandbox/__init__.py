"""Runs model-written pandas in a process that holds one case's frames and can reach nothing else."""
# ruff: noqa: F401 (the imports are the package's interface)

from balmslab.sandbox.sandbox import Sandbox
from balmslab.sandbox.session import Result, Session
from balmslab.sandbox.worker import Limits

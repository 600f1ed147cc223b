"""Finishing a run in a test."""

from unittest import mock

from balmslab import publish, support
from balmslab.report import publishing


def published(run):
    """``publish``, less the figures and the report, which would take most of the time."""
    with mock.patch.object(publishing, "_render", return_value={}):
        return publish(run)


def finished(run):
    """The folder of a run taken through every stage."""
    run.predict_agents()
    run.audit()
    published(run)
    return run.folder.path


def scored(study):
    """The results of a support study, once its models have answered."""
    assert len(study.judgements)
    return support.Results(study)

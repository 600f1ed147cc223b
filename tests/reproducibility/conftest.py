import itertools

import pytest
from support.finished import finished


@pytest.fixture
def done(make_run, tmp_path):
    """Gives the folder of a new finished run."""
    numbers = itertools.count()
    return lambda **keys: finished(make_run(out=tmp_path / f"run{next(numbers)}", **keys))

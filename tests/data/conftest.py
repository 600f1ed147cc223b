import pytest
from support.studies import save

from balmslab.data.readers import ingest
from balmslab.data.source import Source


@pytest.fixture
def read(tmp_path):
    """The cube of a study's own table, given as rows parted by " | ", a data frame, or such tables by file name."""

    def write(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content.replace(" | ", "\n"), encoding="utf-8")
        elif content is not None:
            save(path, content)

    def cube(content=None, name="study.csv", **params):
        if isinstance(content, dict):
            name = f"folder_{len(list(tmp_path.iterdir()))}"
            for file, each in content.items():
                write(tmp_path / name / file, each)
        else:
            write(tmp_path / name, content)
        params = {"target": "stress", "scale": [1, 5]} | params
        return ingest(Source(dataset="table", data=str(tmp_path / name), **params))

    return cube

"""The last step: putting a run's tables, report and manifest in its folder."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from balmslab.display.tables import to_csv
from balmslab.files import cannot_write
from balmslab.study import own_code, provenance, workspace
from balmslab.study.experiment import Experiment
from balmslab.study.manifest import FORMAT_VERSION, Manifest
from balmslab.study.params import to_yaml
from balmslab.study.receipt import Receipt, stamps

Writer = Callable[[Path], object]


def publish(
    run: Experiment,
    tables: dict[str, pd.DataFrame],
    render: Callable[[dict[str, Any]], Mapping[str, bytes]],
    others: Mapping[str, Writer] | None = None,
) -> None:
    """Write a snapshot's results, unless its folder holds just these. Nothing is touched until all the files exist.

    Args:
        run: A snapshot.
        tables: By the name of their file, which is CSV or Parquet.
        render: Gives the report and its figures by file name, from the manifest.
        others: For any further file, a function that writes it.
    """
    folder, about = run.folder, _manifest(run, tables)
    key = provenance.digest(about | {"created": None})
    with run.locked():
        if receipt := Receipt.find(folder, "report", key):
            receipt.save(folder, "report")  # which renews ``last_published``
            return
        with run.running_own_code() as read:
            contents = dict(render(about))
        contents["params.yaml"] = to_yaml(about["params"]).encode()
        writers: dict[str, Writer] = {name: partial(Path.write_bytes, data=data) for name, data in contents.items()}
        writers |= {name: partial(_write_table, table) for name, table in tables.items()} | dict(others or {})
        inputs = (workspace.locate(entry, run.params) for f in run.features for entry in f.input_files(run.params))
        writers |= {f"inputs/{file.name}": partial(shutil.copyfile, file) for file in inputs if file.is_file()}
        about["files"] = sorted(writers)
        writers["manifest.json"] = partial(Path.write_bytes, data=json.dumps(about, indent=2).encode() + b"\n")
        _put_in_place(run, about, writers)
        Receipt(key=key, files=stamps(folder, [*writers, *read])).save(folder, "report")


def _put_in_place(run: Experiment, about: dict[str, Any], writers: dict[str, Writer]) -> None:
    folder, draft = run.folder.path, run.folder.stages / "draft"
    try:
        shutil.rmtree(draft, ignore_errors=True)
        for name, write in writers.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            write(draft / name)
        run.make_way(about)
        for name in writers:  # the manifest is last, since it marks a run as finished
            (folder / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(folder / name)
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_table(table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".csv":
        path.write_bytes(to_csv(table).encode())
    else:
        table.to_parquet(path, compression="zstd")


def _manifest(run: Experiment, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    run.check(replay=True)  # which loads all the user's code that params name
    parts: dict[str, dict[str, Any]] = {}
    for feature in run.features:
        for key, entries in feature.manifest(run, tables).items():
            parts[key] = parts.get(key, {}) | entries
    about = run.describe()
    return Manifest(
        **about,
        **parts,
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        code=run.fingerprints(),
        results=provenance.digest({name: _hash(table) for name, table in tables.items()}),
        commits=provenance.commits(),
        sources=provenance.packages() | own_code.sources([*run.fingerprints(), about["params"].get("dataset", "")]),
        versions=provenance.versions(),
    ).model_dump(mode="json")


def _hash(table: pd.DataFrame) -> str:
    """Of all but its timings, column by column, since a large study's table has millions of rows."""
    digest = hashlib.sha256()
    for name, column in table.drop(columns="seconds", errors="ignore").items():
        values = column.map(str) if column.dtype == object else column.round(9) if column.dtype == float else column
        digest.update(str(name).encode() + pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
    return digest.hexdigest()

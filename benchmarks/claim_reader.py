"""A backbone as claim reader, beside the grammar: python benchmarks/claim_reader.py FOLDER [MODEL [RATIONALES]]

It reads the last rationales of data/claims-development.jsonl. FOLDER keeps its replies, so a second run calls nothing.
"""

import json
import sys
from pathlib import Path

from claims import DEVELOPMENT, accuracy, read

from balmslab.audit.reading import check_file_with
from balmslab.backbones import journal


def main(folder, model="embedded/ibm-granite/granite-3.3-2b-instruct", count=6):
    records = read(DEVELOPMENT)[-int(count) :]
    texts, replies = Path(folder) / "texts.jsonl", Path(folder) / "journal.jsonl"
    texts.parent.mkdir(parents=True, exist_ok=True)
    texts.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    found = list(check_file_with(texts, {"model": model, "max_chars": 200, "max_tokens": 1500}, journal=replies))
    for name, key in (("The model", "reader_claims"), ("The grammar", "claims")):
        accuracy(name, records, [each[key] for each in found])
    seconds = sum(record["result"]["seconds"] for record in journal.read(replies))
    print(f"{sum(len(each['disagreements']) for each in found)} disagreements")
    print(f"{sum(bool(each['reader_failure']) for each in found)} unusable replies; {seconds:.0f} s of model time")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The file of per-segment scores, written as the blocks are scored."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from refscore._runtime.storage import atomic_path
from refscore.core.result import Result
from refscore.io.corpus import Corpus
from refscore.report.output import as_json
from refscore.report.summaries import by_key
from refscore.report.tables import spreadsheet_cell

SEGMENT_SUFFIXES = (".jsonl", ".csv", ".tsv")
#: Takes a block of rows and each system's results on them.
WriteSegments = Callable[[Corpus, Mapping[str, Iterable[Result]]], None]


@contextmanager
def segment_writer(path: Path | None) -> Iterator[WriteSegments]:
    """Yield a function that writes a line for each system and segment. After an error, no file is left."""
    if path is None:
        yield lambda *_: None
        return
    suffix = path.suffix.lower()
    # Without a byte order mark, Excel reads CSV in the local code page.
    encoding = "utf-8" if suffix == ".jsonl" else "utf-8-sig"
    with atomic_path(path) as temporary, temporary.open("w", -1, encoding, "backslashreplace", "") as file:
        grid = csv.writer(file, delimiter="," if suffix == ".csv" else "\t")
        is_first = True

        def write(corpus: Corpus, results: Mapping[str, Iterable[Result]]) -> None:
            nonlocal is_first
            for record in _records(corpus, results):
                if suffix == ".jsonl":
                    file.write(as_json(record))
                    continue
                if is_first:
                    grid.writerow(record)
                    is_first = False
                record["references"] = json.dumps(record["references"], ensure_ascii=False)
                grid.writerow(map(spreadsheet_cell, record.values()))

        yield write


def _records(corpus: Corpus, results: Mapping[str, Iterable[Result]]) -> Iterator[dict[str, Any]]:
    for system, row in results.items():
        scores = {key: result.segment_scores(key) for key, result in by_key(row).items()}
        for at, id in enumerate(corpus.ids):
            yield {
                "id": corpus.positions[at] + 1 if id is None else id,
                "system": system,
                **({"lang": corpus.language} if corpus.language else {}),
                **{key: values[at] for key, values in scores.items()},
                "prediction": corpus.systems[system][at],
                "references": corpus.references[at] if corpus.references else [],
            }

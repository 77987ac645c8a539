"""The file of per-segment scores, written as the blocks are scored."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from refscore._runtime.storage import atomic_path
from refscore.report.output import as_json
from refscore.report.summaries import by_key
from refscore.report.tables import spreadsheet_cell

if TYPE_CHECKING:
    from refscore.core.result import Result

SEGMENT_SUFFIXES = (".jsonl", ".csv", ".tsv")


class SegmentWriter:
    """Writes a line for each system and segment: its id, its texts and its scores."""

    def __init__(self, file: IO[str], suffix: str) -> None:
        self._file = file
        self._grid = (
            None if suffix == ".jsonl" else csv.writer(file, delimiter="," if suffix == ".csv" else "\t")
        )
        self._written: Counter[str] = Counter()

    def add(
        self,
        system: str,
        ids: Sequence[object],
        predictions: Sequence[str],
        references: Sequence[list[str]] | None,
        results: Iterable["Result"],
    ) -> None:
        """Write one system's next rows. Those with no id are counted from 1."""
        scores = {key: result.segment_scores(key) for key, result in by_key(results).items()}
        for at, id in enumerate(ids):
            record = {
                "id": self._written[system] + 1 if id is None else id,
                "system": system,
                **{key: values[at] for key, values in scores.items()},
                "prediction": predictions[at],
                "references": references[at] if references else [],
            }
            self._write(record)
            self._written[system] += 1

    def _write(self, record: dict[str, Any]) -> None:
        if self._grid is None:
            self._file.write(as_json(record))
            return
        if not self._written:
            self._grid.writerow(record)
        record["references"] = json.dumps(record["references"], ensure_ascii=False)
        self._grid.writerow(map(spreadsheet_cell, record.values()))


@contextmanager
def segment_writer(path: Path | None) -> Iterator[SegmentWriter | None]:
    """Open the file, if there is to be one. It takes its name only when the block ends without an error."""
    if path is None:
        yield None
        return
    suffix = path.suffix.lower()
    # Without the mark, Excel reads CSV in the local code page.
    encoding = "utf-8" if suffix == ".jsonl" else "utf-8-sig"
    with atomic_path(path) as temporary, temporary.open("w", -1, encoding, "backslashreplace", "") as file:
        yield SegmentWriter(file, suffix)

"""Measure each metric's agreement with people, and write the table of docs/choosing.md.

    python scripts/agreement.py [--keep FOLDER] [--comet MODEL] [--write]

It reads the rated data sets from the `data` folder under REFSCORE_SHARED, and needs the `soft` and `spacy`
extras with en_core_web_sm.
"""

import argparse
import json
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.harness import ROOT, read_rows

import refscore
from refscore.catalog import make_scorers

PAGE = ROOT / "docs" / "choosing.md"
TABLE = re.compile(r"^\| Metric \| Flickr8k .*\n(?:\|.*\n)*", re.MULTILINE)
LANGUAGES = ("en", "de", "es", "fr", "id", "ru", "tr", "zh")
STS = ("sts-ko", "sts-zh")
CORPORA = ("flickr8k", "ted", "summeval", *(f"multi-{language}" for language in LANGUAGES), *STS)
#: A result's `to_dict()`, by the table's row and the corpus.
Cells = dict[tuple[str, str], Any]


class Output(NamedTuple):
    """One rated text."""

    prediction: str
    references: list[str]
    human: float | list[float]
    item: str
    system: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Metric:
    #: The name of the table's row for each of the metric's keys.
    rows: Mapping[str, str]
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    corpora: Sequence[str] = CORPORA


METRICS = [
    Metric({"bleu": "BLEU, `sacrebleu`"}, "bleu", {"variant": "sacrebleu"}),
    Metric({"bleu": "BLEU, `soft`"}, "bleu", {"variant": "soft"}),
    Metric({"chrf": "chrF"}, "chrf"),
    Metric({"ter": "TER, negated"}, "ter"),
    Metric({"rouge1": "ROUGE-1", "rougeL": "ROUGE-L"}, "rouge"),
    Metric({"meteor": "METEOR"}, "meteor"),
    Metric({"cider_d": "CIDEr-D"}, "cider_d"),
    Metric({"spice": "SPICE"}, "spice", corpora=["flickr8k"]),
    Metric({"spice": "SPICE, `soft`, spaCy"}, "spice", {"variant": "soft", "parser": "spacy"}, ["flickr8k"]),
    Metric({"bertscore": "BERTScore"}, "bertscore", {"model_type": "bert-base-multilingual-cased"}, STS),
    # Not a metric: it shows how much agreement a corpus gives away for knowing nothing but the length.
    Metric({"shortness": "Fewer characters"}, "shortness"),
]
#: Each column's corpora, whose figures are averaged, and its level and measure.
COLUMNS = {
    "Flickr8k": (["flickr8k"], "segment", "tau_c"),
    "TED": (["ted"], "segment", "tau_b"),
    "TED systems": (["ted"], "system", "pairwise_accuracy"),
    "SummEval": (["summeval"], "segment", "tau_b"),
    "Multi_SummEval": ([f"multi-{language}" for language in LANGUAGES], "segment", "tau_b"),
    "Korean": (["sts-ko"], "segment", "spearman"),
    "Chinese": (["sts-zh"], "segment", "spearman"),
}
# Enough for intervals that are shown to the nearest point.
RESAMPLES = 300


def read_corpus(name: str) -> tuple[str, list[Output]]:
    """Return a corpus's language and its rated texts."""
    if name == "flickr8k":
        rows = read_rows("flickr8k_expert")
        return "en", [
            Output(row["prediction"], row["references"], row["human"], row["image"]) for row in rows
        ]
    if name in STS:
        language = name.removeprefix("sts-")
        return language, [
            Output(row["prediction"], row["references"], row["human"], str(row["id"]))
            for row in read_rows("sts_captions")
            if row["lang"] == language
        ]
    if name.startswith("multi-"):
        language = name.removeprefix("multi-")
        return language, [
            Output(
                row["prediction"], row["references"], fmean(row["human"].values()), row["id"].split("#")[1]
            )
            for row in read_rows("multi_summeval")
            if row["lang"] == language
        ]
    language, file = {"ted": ("de", "ted_mqm_en-de"), "summeval": ("en", "summeval_cnndm")}[name]
    return language, [
        Output(text, row["references"], row["human"][system], row["id"], system, row.get("source"))
        for row in read_rows(file)
        for system, text in row["predictions"].items()
    ]


def measure(metric: Metric, corpus: str) -> dict[str, Any]:
    """Return the correlations of each of the metric's keys."""
    language, outputs = read_corpus(corpus)
    predictions, references, human, items, systems, sources = zip(*outputs, strict=True)
    resamples = 0 if corpus.startswith("multi-") else RESAMPLES
    columns = {"items": items, "systems": systems if systems[0] else None, "resamples": resamples}
    if metric.name == "shortness":
        return {
            "shortness": refscore.correlate([-len(text) for text in predictions], human, **columns).to_dict()
        }

    options = dict(metric.options)
    if metric.name not in ("spice", "comet"):
        options["lang"] = language
    # Every item counts once. Flickr8k's published figures count an image once for each of its captions.
    if metric.name == "cider_d" and corpus != "flickr8k":
        options["idf"] = list(dict(zip(items, references, strict=True)).values())
    (scorer,) = make_scorers({metric.name: options})
    result = scorer.score(predictions, references, sources)
    return {key: refscore.correlate(result, human, key=key, **columns).to_dict() for key in metric.rows}


def measure_or_recall(metric: Metric, corpus: str, folder: Path | None) -> dict[str, Any]:
    words = [corpus, metric.name, *(f"{name}={value}" for name, value in metric.options.items())]
    path = folder and folder / (re.sub(r"[^\w=-]", "_", " ".join(words)) + ".json")
    if path and path.exists():
        return dict(json.loads(path.read_bytes()))
    print(*words, file=sys.stderr, flush=True)
    found = measure(metric, corpus)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps(found))
        path.with_suffix(".part").replace(path)
    return found


def measure_all(metrics: Sequence[Metric], folder: Path | None) -> Cells:
    return {
        (metric.rows[key], corpus): found
        for metric in metrics
        for corpus in metric.corpora
        for key, found in measure_or_recall(metric, corpus, folder).items()
    }


def table(cells: Cells) -> list[str]:
    """Return the lines of the table. The last has each column's widest interval."""
    names = list(dict.fromkeys(name for name, _ in cells))
    columns = [["Metric", "---", *names, "95% interval"]]
    for heading, (corpora, level, name) in COLUMNS.items():
        found = {
            row: [cells[row, corpus][level][name] for corpus in corpora]
            for row in names
            if (row, corpora[0]) in cells
        }
        figures = {row: f"{100 * fmean(each['value'] for each in found[row]):.1f}" for row in found}
        widths = [each["high"] - each["low"] for each, *_ in found.values() if each["low"] is not None]
        widest = f"±{50 * max(widths):.0f}" if widths else ""
        columns.append([heading, "---:", *(figures.get(row, "") for row in names), widest])
    return [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save figures here, and reuse saved ones")
    parser.add_argument("--comet", metavar="MODEL", help="measure COMET too, with this model")
    parser.add_argument("--write", action="store_true", help="also put the table into docs/choosing.md")
    arguments = parser.parse_args()
    warnings.simplefilter("once", refscore.RefscoreWarning)

    comet = (
        [Metric({"comet": "COMET"}, "comet", {"model": arguments.comet}, ["ted"])] if arguments.comet else []
    )
    made = "\n".join(table(measure_all(METRICS + comet, arguments.keep)))
    print(made)
    if arguments.write:
        PAGE.write_text(TABLE.sub(made + "\n", PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()

"""Measure how SPICE agrees with the Java scorer's published output and with people: the rows of its card.

The data folder is named by REFSCORE_SHARED.
"""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from benchmarks.harness import DATA, read_rows
from numpy.typing import NDArray
from scipy.stats import kendalltau, spearmanr

from refscore import SpiceScorer
from refscore.scorers.spice.conllu import read_conllu
from refscore.scorers.spice.measures import count_columns
from refscore.scorers.spice.reader import ParsedCaption, SceneTuple
from refscore.scorers.spice.rules import tree_tuples
from refscore.scorers.spice.tree import sentence_text

Row = dict[str, Any]


def tau_c(scores: NDArray[np.float64], ratings: NDArray[np.float64]) -> float:
    """Return Kendall's tau-c times 100, with each score repeated once per rating."""
    return 100 * float(kendalltau(np.repeat(scores, ratings.shape[1]), ratings.ravel(), variant="c")[0])


def development_rows(rows: Sequence[Row]) -> NDArray[np.bool_]:
    """Mark the Flickr8k rows of every second image."""
    images = set(sorted({row["image"] for row in rows})[::2])
    return np.array([row["image"] in images for row in rows])


def development_tuples() -> dict[str, list[SceneTuple]]:
    """Return Java's tuples for the COCO captions that the built-in parser did not learn from."""
    rows = read_rows("coco_java_tuples")
    return {row["caption"]: list(map(tuple, row["tuples"])) for row in rows if row["split"] == "dev"}


def tuple_f1(scorer: SpiceScorer, java: dict[str, list[SceneTuple]]) -> float:
    """Return the F1 of our tuples against Java's before any merging, pooled over the captions."""
    readings = scorer._reader.read(list(java), str)
    pairs = [
        (comparable_tuples(parsed.tuples), comparable_tuples(tuples))
        for parsed, tuples in zip(readings, java.values(), strict=True)
    ]
    return 2 * sum(len(ours & theirs) for ours, theirs in pairs) / sum(len(a) + len(b) for a, b in pairs)


def comparable_tuples(tuples: Iterable[SceneTuple]) -> set[SceneTuple]:
    """Add the objects that other tuples name, and drop a relation's leading "be ", as merging does."""
    found: set[SceneTuple] = set()
    for parts in tuples:
        found |= {tuple(part.removeprefix("be ") for part in parts), parts[:1], parts[2:] or parts[:1]}
    return found


def on_coco(scorer: SpiceScorer) -> dict[str, float]:
    """Compare with Java on the 125 held-out images of the coco-caption demo."""
    java, rows = development_tuples(), read_rows("coco_demo_1000")[2::8]
    parsed = {text: ParsedCaption(text, tuples) for text, tuples in java.items()}
    theirs = [(parsed[row["prediction"]], [parsed[text] for text in row["references"]]) for row in rows]
    return {
        "tuple F1": tuple_f1(scorer, java),
        **_compare(_scores(scorer, rows), count_columns(theirs)["all_f"]),
    }


def on_flickr(scorer: SpiceScorer) -> dict[str, float]:
    """Compare with Java, which saw the captions' punctuation, and with people on Flickr8k-Expert."""
    rows = read_rows("flickr8k_expert")
    ours, ratings = _scores(scorer, rows), np.array([row["human"] for row in rows])
    return {**_compare(ours, np.array([row["spice"]["f"] for row in rows])), "tau-c": tau_c(ours, ratings)}


def on_phrases(scorer: SpiceScorer) -> float:
    """Return the tuple F1 on Visual Genome phrases, for which Java's tuples were published after merging."""
    shared = total = 0
    rows = read_rows("factual_spice_tuples")
    captions = [row["caption"] for row in rows]
    details = scorer.score(captions, ["a photo"] * len(rows)).to_dict(details=True)["spice_tuples"]
    for row, found in zip(rows, details, strict=True):
        ours = _comparable([mark["tuple"] for mark in found["prediction"]])
        theirs = _comparable([*([name] for name in row["objects"]), *row["attributes"], *row["relations"]])
        shared += len(ours & theirs)
        total += len(ours) + len(theirs)
    return 2 * shared / total


def on_prose(scorer: SpiceScorer) -> float:
    """Return the tuple F1 on long sentences of web text. Java's are not known, so gold trees stand in."""
    trees = read_conllu((DATA / "en_ewt-ud-dev.conllu").read_text("utf-8"))
    long = [tree for tree in trees if len(tree) >= 20]
    return tuple_f1(scorer, {sentence_text(tree): tree_tuples(tree, "official") for tree in long})


def in_other_languages() -> None:
    """Print the agreement with people in the built-in languages. Their rules were developed on these rows."""
    for lang in ("en", "ko", "ja", "zh"):
        rows = [row for row in read_rows("sts_captions") if row["lang"] == lang]
        rho = spearmanr(_scores(SpiceScorer(lang=lang), rows), [row["human"] for row in rows])[0]
        print(f"STS captions, {lang}: Spearman {100 * rho:.1f}")
    rows = read_rows("flickr8k_expert_zh")
    ratings = np.array([row["human"] for row in rows])
    for variant in ("coco", "soft"):
        scores = _scores(SpiceScorer(variant, lang="zh"), rows)
        print(f"Flickr8k, zh, {variant}: tau-c {tau_c(scores, ratings):.1f}")


def _comparable(tuples: list[list[str]]) -> set[tuple[frozenset[str], ...]]:
    # Java prints the words of a merged concept in hash order.
    return {tuple(frozenset(label.split("/")) for label in labels) for labels in tuples}


def _scores(scorer: SpiceScorer, rows: Sequence[Row]) -> NDArray[np.float64]:
    result = scorer.score([row["prediction"] for row in rows], [row["references"] for row in rows])
    return np.array(result.scores)


def _compare(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> dict[str, float]:
    return {
        "Pearson": float(np.corrcoef(ours, theirs)[0, 1]),
        "mean": 100 * float(ours.mean() / theirs.mean() - 1),
    }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--parser", choices=["builtin", "spacy", "stanza"])
    arguments.add_argument("--model")
    arguments.add_argument("--model-dir")
    arguments.add_argument("--languages", action="store_true", help="measure Korean, Japanese and Chinese")
    options = vars(arguments.parse_args())
    if options.pop("languages"):
        in_other_languages()
        return
    scorer = SpiceScorer(**options)
    print(scorer.score(["a dog"], ["a dog"]).signature)
    print("COCO: tuple F1 {:.3f}, Pearson {:.3f}, mean {:+.1f}%".format(*on_coco(scorer).values()))
    print("Flickr8k: Pearson {:.3f}, mean {:+.1f}%, tau-c {:.2f}".format(*on_flickr(scorer).values()))
    print(f"Visual Genome: tuple F1 {on_phrases(scorer):.3f}")
    print(f"Web sentences of 20 words or more: tuple F1 {on_prose(scorer):.3f}")
    java = development_tuples()
    for name, lengths in (
        ("up to 9", range(10)),
        ("10 to 13", range(10, 14)),
        ("14 or more", range(14, 100)),
    ):
        part = {caption: tuples for caption, tuples in java.items() if len(caption.split()) in lengths}
        print(f"The {len(part)} COCO captions of {name} words: tuple F1 {tuple_f1(scorer, part):.3f}")


if __name__ == "__main__":
    main()

"""CIDEr-D rewards for one step of self-critical training: 64 images with 5 samples each."""

from collections.abc import Iterator, Sequence
from typing import Any

from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.cider.cider_scorer import CiderScorer
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

import refscore
from benchmarks.harness import Comparison, Rows, Workload, check_agreement, median_time, read_rows

IMAGES = 64
SAMPLES = 5
TASK = f"CIDEr-D rewards, {IMAGES}x{SAMPLES} samples"


def run() -> Rows:
    rows = read_rows("coco_karpathy_test")
    corpus = [row["references"] for row in rows]
    raw = Workload(list(samples(rows)), [group for group in corpus[:IMAGES] for _ in range(SAMPLES)])
    tokenized_corpus = tokenize(corpus)
    tokenized = tokenize_batch(raw)
    expected = official_rewards(tokenized, tokenized_corpus)

    reward = refscore.reward("cider_d", idf=corpus)
    ours = checked_time(reward, raw, expected)
    theirs, _ = median_time(lambda batch: official_scores(tokenize_batch(batch)), raw)
    yield Comparison(f"{TASK}, raw", "pycocoevalcap", ours, theirs, aim=50)

    # Training code usually tokenises beforehand, which spares pycocoevalcap the start of Java.
    reward = refscore.reward("cider_d", idf=tokenized_corpus, tokenizer="none")
    ours = checked_time(reward, tokenized, expected)
    theirs, _ = median_time(official_scores, tokenized)
    yield Comparison(f"{TASK}, tokenised", "pycocoevalcap", ours, theirs, aim=50)


def samples(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Yield each image's own candidate captions, then the next image's, until it has SAMPLES."""
    for image in range(IMAGES):
        yield from [text for row in rows[image : image + 2] for text in row["predictions"].values()][:SAMPLES]


def checked_time(reward: Any, batch: Workload, expected: Sequence[float]) -> float:
    seconds, rewards = median_time(lambda fresh: reward(*fresh), batch)
    for ours, theirs in zip(rewards, expected, strict=True):
        check_agreement(TASK, ours, theirs)
    return seconds


def tokenize(groups: list[list[str]]) -> list[list[str]]:
    captions = {
        i: [{"caption": " ".join(text.splitlines())} for text in group] for i, group in enumerate(groups)
    }
    tokenized = PTBTokenizer().tokenize(captions)
    return [tokenized[i] for i in range(len(groups))]


def tokenize_batch(batch: Workload) -> Workload:
    groups = tokenize([[sample, *group] for sample, group in zip(*batch, strict=True)])
    return Workload([group[0] for group in groups], [group[1:] for group in groups])


def official_scores(batch: Workload) -> Any:
    """What is timed. It takes document frequencies from the batch, so its scores are not the rewards."""
    samples = {i: [sample] for i, sample in enumerate(batch.predictions)}
    return Cider().compute_score(dict(enumerate(batch.references)), samples)


def official_rewards(batch: Workload, corpus: list[list[str]]) -> Sequence[float]:
    """Score the batch with pycocoevalcap's own code, under the document frequencies of the corpus."""
    fitted, scored = CiderScorer(), CiderScorer()
    for group in corpus:
        fitted += (None, group)
    fitted.compute_doc_freq()
    for row in zip(*batch, strict=True):
        scored += row
    # It counts the documents by the length of `crefs`, and scores as many rows as `ctest` has.
    fitted.ctest = scored.ctest
    fitted.crefs[: len(scored.crefs)] = scored.crefs
    return list(fitted.compute_cider())

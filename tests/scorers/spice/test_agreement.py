"""Agreement with the Java scorer's published output, and soft SPICE's with people."""

import json

import numpy as np
import pytest

from refscore import SpiceScorer
from refscore.scorers.spice.readers import shared_parser
from tests.support import ROOT, rows, systems

CARD = (ROOT / "metrics/spice/README.md").read_text("utf-8")


@pytest.fixture
def measuring(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return pytest.importorskip("spice_agreement")


def score(scorer, name):
    predictions, references = systems(name)
    return scorer.score(predictions["only"], references)


def figures(measuring, scorer):
    """Return a row of the card's table."""
    coco, flickr = measuring.on_coco(scorer), measuring.on_flickr(scorer)
    return (
        coco
        | {f"Flickr8k {name}": value for name, value in flickr.items()}
        | {"phrases": measuring.on_phrases(scorer)}
    )


def check_card(parser, found):
    (line,) = (line for line in CARD.splitlines() if line.startswith(f"| {parser}"))
    for cell, value in zip(line.split("|")[2:-1], found.values(), strict=True):
        digits = cell.strip(" %")
        assert value == pytest.approx(float(digits), abs=10 ** -len(digits.partition(".")[2]))


@pytest.fixture(autouse=True)
def require_data():
    for name in ("coco_java_tuples", "coco_demo_1000", "flickr8k_expert", "factual_spice_tuples"):
        rows(name)


def test_the_builtin_parser_agrees_with_java(measuring, builtin_scorer):
    found = figures(measuring, builtin_scorer)
    assert found["tuple F1"] >= 0.91
    assert found["Pearson"] >= 0.97
    assert abs(found["mean"]) <= 2
    assert found["Flickr8k tau-c"] >= 44.5
    check_card("Built-in", found)


def test_spacy_agrees_with_java(measuring, spacy_scorer):
    found = figures(measuring, spacy_scorer)
    assert abs(found["Flickr8k mean"]) <= 2
    assert found["Flickr8k Pearson"] >= 0.96
    assert found["Flickr8k tau-c"] >= 44.77
    check_card("spaCy", found)


def test_tiny_stanza_agrees_with_java(measuring, tiny_scorer):
    found = figures(measuring, tiny_scorer)
    assert found["Flickr8k Pearson"] >= 0.89
    check_card("Stanza, 8 MB", found)


@pytest.mark.optional
def test_pretrained_stanza_agrees_with_java(measuring):
    status = shared_parser("stanza").status()
    if not status.ready:
        pytest.skip(status.detail)
    found = figures(measuring, SpiceScorer(parser="stanza"))
    print(json.dumps(found, indent=2))
    # The published models should do about as well as spaCy's small one.
    assert found["Flickr8k Pearson"] >= 0.94
    assert abs(found["Flickr8k mean"]) <= 5
    assert found["phrases"] >= 0.83


def test_soft_spice_agrees_with_people(measuring, soft_scorer):
    data = rows("flickr8k_expert")
    result = score(soft_scorer, "flickr8k_expert")
    soft, caption = np.array(result.scores), np.array(result.segment_scores("spice_caption"))
    ratings, unseen = np.array([row["human"] for row in data]), ~measuring.development_rows(data)
    assert measuring.tau_c(soft, ratings) >= 57.5
    assert measuring.tau_c(soft[unseen], ratings[unseen]) > measuring.tau_c(caption[unseen], ratings[unseen])

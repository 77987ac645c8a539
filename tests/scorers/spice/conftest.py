"""The real parsers, with a cache that starts empty."""

import pytest

from refscore import SpiceScorer
from refscore.neural.encoder import load_encoder
from refscore.scorers.spice.soft import DEFAULT_ENCODER
from tests.support import shared_path


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def builtin_scorer():
    return SpiceScorer()


@pytest.fixture(scope="session")
def spacy_scorer():
    pytest.importorskip("spacy")
    pytest.importorskip("en_core_web_sm")
    return SpiceScorer(parser="spacy", device="cpu")


@pytest.fixture(scope="session")
def tiny_folder():
    pytest.importorskip("stanza")
    return shared_path("models/stanza-tiny")


@pytest.fixture(scope="session")
def tiny_scorer(tiny_folder):
    return SpiceScorer(model_dir=tiny_folder, device="cpu")


@pytest.fixture(scope="session")
def encoder():
    pytest.importorskip("transformers")
    try:
        return load_encoder(DEFAULT_ENCODER, device="cpu")
    except OSError as error:
        pytest.skip(f"needs {DEFAULT_ENCODER}: {error}")


@pytest.fixture(scope="session")
def soft_scorer(spacy_scorer, encoder):
    return spacy_scorer.with_options(variant="soft")

import pytest

from tests import tiny_comet


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A tiny model's folder for each kind. They are shared: a test that changes one builds its own."""
    for library in ("torch", "transformers", "yaml"):
        pytest.importorskip(library)
    folder = tmp_path_factory.mktemp("comet")
    return {kind: tiny_comet.build(folder / kind, kind) for kind in tiny_comet.CLASSES}


@pytest.fixture
def encoded(models, monkeypatch):
    """A list that receives every token sequence that goes through an encoder."""
    from refscore.scorers.comet.encoder import Encoder

    sequences = []
    encode = Encoder.encode

    def record(self, batch):
        sequences.extend(batch)
        return encode(self, batch)

    monkeypatch.setattr(Encoder, "encode", record)
    return sequences

"""spBLEU, on a SentencePiece model that is trained here and served from this machine."""

import hashlib
import io
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from sacrebleu.metrics import BLEU
from sacrebleu.tokenizers import tokenizer_spm

from refscore import BleuScorer, RefscoreError
from refscore._runtime.downloads import OFFLINE_VARIABLES
from refscore.text.tokenizers import pieces
from tests.sacrebleu_oracle import assert_equal_to
from tests.strategies import awkward_texts, corpora
from tests.support import ROOT, samples

sentencepiece = pytest.importorskip("sentencepiece")
pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It lies where sacreBLEU keeps its download of flores200."""
    path = tmp_path_factory.mktemp("sacrebleu") / "models" / pieces.ADDRESSES["flores200"].rpartition("/")[2]
    path.parent.mkdir()
    lines, written = (ROOT / "LICENSE").read_text().splitlines(), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=written, vocab_size=200, minloglevel=2, num_threads=1
    )
    path.write_bytes(written.getvalue())
    return path


@pytest.fixture(scope="module")
def theirs(model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenizer_spm, "SACREBLEU_DIR", str(model.parents[1]))
        patch.setattr(tokenizer_spm, "download_file", lambda *_: pytest.fail("sacreBLEU missed the model"))
        return {
            case: BLEU(tokenize="flores200", lowercase=case, effective_order=True) for case in (False, True)
        }


@pytest.fixture
def served(model, tmp_path, monkeypatch):
    """Serve the model as flores200, and a page as flores101. Yield the server."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=model.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    root = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setattr(pieces, "ADDRESSES", {"flores200": root + model.name, "flores101": root})
    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for variable in OFFLINE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("lowercase", [False, True])
@given(corpora(awkward_texts))
def test_generated_texts(model, theirs, lowercase, corpus):
    ours = BleuScorer("sacrebleu", tokenizer=model, lowercase=lowercase, effective_order=True, raw=True)
    assert_equal_to(theirs[lowercase], ours, *corpus)


@pytest.mark.parametrize("data", ["wmt23_en-de", "wmt23_en-ja"])
def test_wmt(model, theirs, data):
    for corpus in samples(data, 40):
        assert_equal_to(
            theirs[False], BleuScorer("sacrebleu", tokenizer=model, effective_order=True), *corpus
        )


def test_every_model_of_sacrebleu_has_its_address():
    theirs = {model["signature"]: model["url"] for model in tokenizer_spm.SPM_MODELS.values()}
    assert theirs.items() <= pieces.ADDRESSES.items()


def test_a_name_is_downloaded_once_and_its_digest_recorded(model, served, monkeypatch):
    signature = BleuScorer(tokenizer="flores200").score(["a"], ["a"]).signature
    assert f"tok:flores200-{hashlib.sha256(model.read_bytes()).hexdigest()[:12]}|" in signature
    monkeypatch.setitem(pieces.ADDRESSES, "flores200", pieces.ADDRESSES["flores200"] + "-gone")
    assert BleuScorer(tokenizer="flores200").score(["a"], ["a"]).signature == signature


def test_a_failed_download_says_what_to_fetch_and_leaves_nothing(served, tmp_path, monkeypatch):
    monkeypatch.setitem(pieces.ADDRESSES, "flores200", pieces.ADDRESSES["flores200"] + "-gone")
    for name in ("flores200", "flores101"):
        with pytest.raises(OSError, match=rf"Fetch http://127.* save it as .*{name}\.model"):
            BleuScorer(tokenizer=name)
    assert all(path.suffix == ".lock" for path in (tmp_path / "sentencepiece").iterdir())


@pytest.mark.parametrize("variable", OFFLINE_VARIABLES)
def test_nothing_is_downloaded_offline(served, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    with pytest.raises(OSError, match=f"{variable} is set"):
        BleuScorer(tokenizer="flores200")


def test_the_spelling_alone_tells_a_name_from_a_path(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("intl", "mine", "mine.model"):
        (tmp_path / name).write_bytes(model.read_bytes())
    (tmp_path / "empty.spm").touch()
    assert BleuScorer(tokenizer="intl").tokenizer.name == "intl"
    assert BleuScorer(tokenizer="mine.model").tokenize("the License") == ["▁the", "▁License"]
    refusals = {
        "mine": "Unknown tokenizer",
        "other.model": "cannot be read",
        "empty.spm": "not a SentencePiece",
    }
    for name, message in refusals.items():
        with pytest.raises(RefscoreError, match=message):
            BleuScorer(tokenizer=name)

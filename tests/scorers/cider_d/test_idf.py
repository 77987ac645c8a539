"""Fitting, merging, saving and loading CIDEr's document frequencies."""

import hashlib
import pickle
import zlib
from unittest import mock

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider_scorer import CiderScorer

import refscore
from refscore import CiderDScorer, IdfTable, Statistics
from tests.strategies import corpora, sentences
from tests.support import ROOT, close

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

CORPUS = [["A red kite flies high.", "a kite"], "two dogs chase a ball", ["고양이가 잔다", "a red ball"]]
VERSION_1 = ROOT / "tests" / "fixtures" / "idf-v1.idf"


@given(corpora(sentences()))
def test_frequencies_equal_pycocoevalcap(corpus):
    oracle = CiderScorer()
    for row in zip(*corpus, strict=True):
        oracle += row
    oracle.compute_doc_freq()
    table = CiderDScorer().fit_idf(corpus[1])
    assert {
        ngram: table.document_frequency(ngram) for ngram in oracle.document_frequency
    } == oracle.document_frequency
    assert table.document_frequency(["a", "unseen"]) == 0


@given(corpora(sentences()))
def test_pycocoevalcaps_counts_give_the_fitted_table(corpus):
    references = [[*group, "a b c d"] for group in corpus[1]]
    oracle = CiderScorer()
    for row in zip(corpus[0], references, strict=True):
        oracle += row
    oracle.compute_score()  # This leaves a 0 for each n-gram that only a prediction has.
    table = IdfTable.from_counts(oracle.document_frequency, len(references))
    assert table.digest == CiderDScorer(tokenizer="none").fit_idf(references).digest


@given(corpora(sentences(), min_size=2))
def test_a_row_scores_the_same_in_any_company(corpus):
    assume(len({frozenset(filter(None, group)) for group in corpus[1]}) > 1)
    scorer = CiderDScorer(idf=corpus[1])
    alone = [scorer.score([prediction], [group]).score for prediction, group in zip(*corpus, strict=True)]
    assert alone == close(CiderDScorer().score(*corpus).scores)


@given(
    st.lists(st.lists(sentences("a b c d e f g 가"), min_size=1, max_size=2), min_size=2, max_size=12),
    st.randoms(),
)
def test_the_table_does_not_depend_on_order_blocks_or_merging(references, generator):
    whole = CiderDScorer().fit_idf(references)
    generator.shuffle(references)
    with mock.patch("refscore.scorers.cider_d.scorer.BLOCK_ROWS", 2):
        assert CiderDScorer().fit_idf(iter(references)).digest == whole.digest
    first, rest = map(CiderDScorer().fit_idf, (references[:1], references[1:]))
    assert first.merge(rest).digest == whole.digest


def test_every_form_of_idf_gives_one_score_and_signature(tmp_path):
    table = CiderDScorer().fit_idf(CORPUS)
    table.save(tmp_path / "train.idf")
    forms = [CORPUS, iter(CORPUS), table, tmp_path / "train.idf", str(tmp_path / "train.idf")]
    scorers = [CiderDScorer(idf=form) for form in forms]
    (tmp_path / "train.idf").unlink()
    scorers += [pickle.loads(pickle.dumps(scorer)) for scorer in scorers]
    results = [scorer.score(["a red kite"], ["a red kite flies"]) for scorer in scorers]
    assert len({(result.score, result.signature) for result in results}) == 1
    assert results[0].score > 0
    assert f"idf:{table.digest}" in results[0].signature


def test_a_corpus_given_at_load_is_fitted_again_for_other_tokens():
    rows = {"predictions": ["a red kites"], "references": ["a red kite"]}
    expected = refscore.load("cider_d", "paper", idf=CORPUS).compute(**rows)
    corpus = CORPUS.copy()
    module = refscore.load("cider_d", idf=corpus)
    corpus.clear()
    assert module.compute(**rows, variant="paper") == expected
    assert module.scorer.with_options(n=2, sigma=3).idf is module.scorer.idf


def test_a_file_that_changed_is_read_again(tmp_path):
    module, path = refscore.load("cider_d"), tmp_path / "train.idf"
    scores = []
    for corpus in (CORPUS, CORPUS[:2]):
        CiderDScorer().fit_idf(corpus).save(path)
        scores.append(module.compute(predictions=["a red kite"], references=["a red ball"], idf=str(path)))
    assert scores[0] != scores[1]


def test_format_version_1_opens_whole():
    table = IdfTable.load(VERSION_1)
    assert (table.documents, table.n, table.tokenizer) == (3, 4, "ptb")
    assert table.document_frequency(["a", "red"]) == 2
    assert table.digest == CiderDScorer().fit_idf(CORPUS).digest


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda table: CiderDScorer("paper", idf=table), "fitted with the tokenizer 'ptb'"),
        (lambda table: CiderDScorer(n=5, idf=table), "n=4"),
        (lambda table: table.merge(CiderDScorer(n=2).fit_idf(CORPUS)), "Cannot merge"),
        (lambda table: CiderDScorer(idf=CORPUS[:1]), "one image"),
        (lambda table: CiderDScorer(idf=[]), "empty"),
        (lambda table: CiderDScorer(idf=["a", ["b", 7]]), r"idf\[1\]\[1\]"),
        (lambda table: CiderDScorer(idf={"1": ["a"], "2": ["b"]}), "must be a list"),
        (lambda table: CiderDScorer(idf="coco-val"), "no IDF file"),
        (lambda table: IdfTable.from_counts({("a",): 1}, 11.64), "not its logarithm"),
        (lambda table: IdfTable.from_counts({("a",): 3}, 2), "0 to 2 documents"),
        (lambda table: IdfTable.from_counts({(b"a",): 1}, 2), "tuple of strings"),
        (lambda table: IdfTable.from_counts({("a",): 1, ("a", "b"): 1}, 2), r"no count for \('b',\)"),
        (lambda table: IdfTable.from_counts({}, 2), "no n-grams"),
        (lambda table: Statistics.merge([CiderDScorer().statistics(["a", "b"], ["a", "b"])] * 2), "fit_idf"),
    ],
)
def test_misuse_is_refused(make, message):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        make(IdfTable.load(VERSION_1))


def test_a_truncated_or_altered_file_is_refused(tmp_path):
    saved, path = VERSION_1.read_bytes(), tmp_path / "bad.idf"
    damaged = [saved[:size] for size in range(len(saved))] + [saved + b"\0", pickle.dumps({"a": 1})]
    damaged += [saved[:i] + bytes([saved[i] ^ 1]) + saved[i + 1 :] for i in range(len(saved))]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"bad\.idf"):
            IdfTable.load(path)


def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path):
    first_line, digest, _ = VERSION_1.read_bytes().split(b"\n", 2)
    (tmp_path / "big.idf").write_bytes(b"\n".join([first_line, digest, zlib.compress(bytes(1 << 25), 1)]))
    with pytest.raises(ValueError, match="unpacks to over 25 times its size"):
        IdfTable.load(tmp_path / "big.idf")


def test_a_later_format_asks_for_a_later_release(tmp_path):
    (tmp_path / "new.idf").write_bytes(VERSION_1.read_bytes().replace(b"idf 1", b"idf 2", 1))
    with pytest.raises(ValueError, match="newer refscore"):
        IdfTable.load(tmp_path / "new.idf")


@given(st.data())
def test_bad_content_under_a_good_checksum_never_reaches_a_kernel(tmp_path_factory, data):
    first_line, _, compressed = VERSION_1.read_bytes().split(b"\n", 2)
    content = bytearray(zlib.decompress(compressed))
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "fuzzed.idf"
    path.write_bytes(
        b"\n".join([first_line, hashlib.sha256(content).hexdigest().encode(), zlib.compress(content)])
    )
    try:
        table = IdfTable.load(path)
        scorer = CiderDScorer(idf=table.merge(table))
    except ValueError:
        return
    assert 0 <= scorer.score(["a red kite flies high"], ["a red kite flies"]).score <= 10

"""TER against live sacreBLEU."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER

import refscore
from refscore import RefscoreError, TerScorer
from refscore.scorers.ter.scorer import MAX_WORDS
from tests.sacrebleu_oracle import assert_equal_to, with_more_references
from tests.strategies import awkward_texts, corpora, sentences
from tests.support import close, samples

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

NAMES = {"ignore_punct": "no_punct", "support_zh_ja_chars": "asian_support"}
OPTIONS = st.fixed_dictionaries(dict.fromkeys(("normalized", "case_sensitive", *NAMES), st.booleans()))
PIECES = [
    "John",
    "'s",
    "'S",
    "\n-",
    "-\n",
    "&amp;",
    "lt;",
    "<skipped>",
    "ひら",
    "カタ",
    "漢字",
    *"。、！ \t\n.,-1(\"'",
]
tercom_texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


def check(predictions, references, raw=False, **options):
    theirs = TER(**{NAMES.get(name, name): value for name, value in options.items()})
    assert_equal_to(theirs, TerScorer(raw=raw, **options), predictions, references)


@settings(max_examples=250)
@given(corpora(awkward_texts, max_size=2) | corpora(tercom_texts, max_size=2), OPTIONS)
def test_generated_texts_with_any_options(corpus, options):
    check(*corpus, raw=True, **options)


@given(corpora(sentences("a b c d", 14), max_size=2))
def test_shifts_among_few_words(corpus):
    check(*corpus, raw=True)


@pytest.mark.parametrize(
    ("length", "reference_length", "words"),
    [
        (1, 130, 9),
        (2, 170, 30),
        (3, 149, 30),
        (130, 2, 9),
        (20, 90, 40),
        (90, 25, 40),
        (24, 24, 2),
        (60, 60, 3),
    ],
)
def test_the_edges_of_the_band_and_the_limit_on_trials(length, reference_length, words):
    choose = random.Random(length).choices
    prediction, reference = (
        " ".join(map(str, choose(range(words), k=k))) for k in (length, reference_length)
    )
    check([prediction], [[reference]])


@pytest.mark.parametrize(("start", "length"), [(50, 3), (51, 3), (30, 10), (30, 11), (28, 28)])
def test_the_farthest_and_the_longest_shift(start, length):
    words = list(map(str, range(58)))
    moved = words[start : start + length] + words[:start] + words[start + length :]
    check([" ".join(moved)], [[" ".join(words)]])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("wmt23_en-de", {}),
        ("wmt23_en-zh", {"normalized": True, "support_zh_ja_chars": True}),
        ("wmt23_en-ja", {"normalized": True, "support_zh_ja_chars": True, "ignore_punct": True}),
    ],
    ids=str,
)
def test_wmt(data, options):
    for predictions, references in samples(data, 12):
        check(predictions, with_more_references(data, references), **options)


def test_the_stock_modules_keys_and_padding():
    predictions = ["The cat sat.", "a dog ran", "so"]
    references = [["A cat sat.", None], ["the dog runs", "dogs ran"], ["", "so it is"]]
    expected = TER().corpus_score(predictions, list(zip(*references, strict=True)))
    assert refscore.load("ter").compute(predictions=predictions, references=references, raw=True) == close(
        {
            "ter": expected.score / 100,
            "score": expected.score,
            "num_edits": expected.num_edits,
            "ref_length": expected.ref_length,
        }
    )


def test_lang_finds_the_words():
    rows = ["我们星期一早上从北京出发。"], ["星期一早上我们从上海出发。"]
    assert TerScorer(raw=True).score(*rows).score == 1
    assert TerScorer().score(*rows).score == close(3 / 13)
    result = TerScorer(lang="zh").score(*rows)
    assert (result.score, result.warnings) == (close(3 / 13), [])
    assert result.signature == TerScorer(normalized=True, support_zh_ja_chars=True).score(*rows).signature
    assert TerScorer(lang="th").score(["กขคง"], ["กขคจ"]).score == 0.25


def test_a_text_past_the_limit_is_refused_by_compute_and_by_add():
    longest = "a " * MAX_WORDS
    module = refscore.load("ter")
    module.add(prediction=longest, reference=longest)
    with pytest.raises(RefscoreError, match=r"predictions\[0\] has 5,001 words; TER's limit is 5,000"):
        module.add(prediction=longest + "a", reference="a")
    with pytest.raises(RefscoreError, match=r"references\[1\]\[1\] has 5,001 words"):
        TerScorer(normalized=True).score(["a", "b"], ["a", ["b", "!" * (MAX_WORDS + 1)]])
    assert module.compute()["ter"] == 0


def test_the_wmt_suite_is_sacrebleus_table():
    predictions, references = ["The cat sat on a mat.", "Dogs run"], ["A cat sat on the mat.", "The dogs run"]
    theirs = {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}
    assert refscore.suite("wmt", lang="en").score(predictions, references) == close(
        {key: metric.corpus_score(predictions, [references]).score / 100 for key, metric in theirs.items()}
    )

"""What users see of `MeteorScorer`: languages, options, details, limits and errors."""

import json
import pickle
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refscore import MeteorScorer, RefscoreWarning, Statistics
from tests.scorers.meteor.jar import official_folder, write_table

pytestmark = pytest.mark.filterwarnings("error::refscore.RefscoreWarning")
texts = st.lists(st.sampled_from(["a", "lot", "of", "many", "dog", "dogs", "hound", ","]), max_size=9).map(
    " ".join
)


@pytest.fixture(scope="module", params=["nltk", "paper", "1.5", "coco"])
def scorer(request):
    if request.param in ("1.5", "coco"):
        official_folder()
    return MeteorScorer(request.param)


def test_details_name_each_match():
    official_folder()
    result = MeteorScorer("1.5").score(
        ["A number of dogs ran on a couch"], [["no", "Several dogs running on a sofa"]]
    )
    report = json.loads(json.dumps(result.to_dict(details=True)))
    (alignment,) = report["meteor_alignments"]
    assert (alignment["reference_index"], alignment["chunks"], report["meteor_chunks"]) == (1, 1, 1)
    spelled = [
        (
            *(" ".join(alignment[side][slice(*match[side])]) for side in ("prediction", "reference")),
            match["stage"],
        )
        for match in alignment["matches"]
    ]
    assert spelled[0] == ("a number of", "several", "paraphrase")
    assert ("ran", "running", "synonym") in spelled
    assert spelled[-1] == ("couch", "sofa", "synonym")


def test_precision_and_recall_are_those_of_the_best_reference():
    report = MeteorScorer().score(["a b c d"], [["a", "a b x"]]).to_dict(details=True)
    assert (report["meteor_precision"], report["meteor_recall"]) == pytest.approx((2 / 4, 2 / 3))


@given(
    rows=st.lists(
        st.tuples(texts, st.lists(texts.filter(bool), min_size=1, max_size=3)), min_size=1, max_size=4
    )
)
def test_rows_are_independent_and_alignments_one_to_one(scorer, rows):
    warnings.filterwarnings("ignore", "Many predictions are empty")
    whole = scorer.score(*zip(*rows, strict=True))
    parts = [pickle.loads(pickle.dumps(scorer.statistics([text], [group]))) for text, group in rows]
    report = whole.to_dict(details=True)
    assert scorer.result(Statistics.merge(parts)).to_dict(details=True) == report
    assert all(0 <= score <= 1 for score in whole.scores)
    for alignment in report["meteor_alignments"]:
        for side in ("prediction", "reference"):
            used = [position for match in alignment["matches"] for position in range(*match[side])]
            assert len(used) == len(set(used))
            assert set(used) <= set(range(len(alignment[side])))


@pytest.mark.parametrize("variant", ["nltk", "paper"])
def test_lang_picks_the_stemmer_and_drops_wordnet(variant):
    german = MeteorScorer(variant, lang="de-AT").score(["„Die Häuser“ car"], ["die Haus auto"])
    (alignment,) = german.to_dict(details=True)["meteor_alignments"]
    assert [match["stage"] for match in alignment["matches"]] == ["exact", "stem"]
    assert "|lang:de|tok:intl|case:lower|stages:exact,stem|" in german.signature


@pytest.mark.parametrize("variant", ["nltk", "paper", "1.5", "coco"])
def test_korean_is_matched_by_morphemes(variant):
    pytest.importorskip("mecab_ko")
    result = MeteorScorer(variant, lang="ko").score(["고양이가 잔다"], ["고양이는 잔다"])
    assert result.values["meteor_precision"] == pytest.approx(2 / 3)
    assert "|stages:exact|" in result.signature


def test_symbols_keep_their_case_and_are_not_stemmed():
    result = MeteorScorer(lang="other").score(["C,2 c dogs"], ["C,2 C dog"])
    assert result.values["meteor_precision"] == pytest.approx(1 / 3)
    assert "|tok:none|case:mixed|stages:exact|" in result.signature


def test_a_language_without_its_table_warns():
    official_folder()
    with pytest.warns(RefscoreWarning, match=r"paraphrase-de\.gz"):
        result = MeteorScorer("1.5", lang="de").score(["ein Haus"], ["ein Haus"])
    assert "|stages:exact,stem|" in result.signature


@pytest.mark.parametrize("codes", ["de deu ger", "fr fra fre", "nl nld dut", "ro ron rum", "cs cz ces cze"])
def test_every_code_of_a_language_gets_its_tools(codes):
    assert len({MeteorScorer(lang=code).score(["a"], ["a"]).signature for code in codes.split()}) == 1


def test_statistics_are_not_scored_with_another_languages_parameters():
    folder, stages = official_folder(), ["exact", "stem"]
    worker = MeteorScorer("1.5", lang="de", stages=stages, resources=str(folder))
    statistics = worker.statistics(["die alten Häuser"], ["das alte Haus"])
    with pytest.raises(ValueError, match="lang:de"):
        MeteorScorer("1.5", stages=stages).result(statistics)
    elsewhere = MeteorScorer("1.5", lang="de-AT", stages=stages)
    assert elsewhere.result(statistics).score == worker.result(statistics).score


def test_a_scorer_follows_its_own_table_when_that_is_rewritten(tmp_path, monkeypatch):
    monkeypatch.setenv("REFSCORE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    table, row = write_table(tmp_path / "table.gz", [("x", "y")]), (["x x"], ["y y y"])
    scorer = MeteorScorer("1.5", lang="hi", paraphrases="table.gz")
    before = scorer.score(*row)
    monkeypatch.chdir(tmp_path / "cache")
    write_table(table, [("x x", "y y y")])
    after = scorer.score(*row)
    assert after.sums["complete"] == 1 != before.sums["complete"]
    assert after.signature != before.signature


def test_every_option_shows_in_the_signature():
    official_folder()
    changes = [
        {}, {"alpha": 0.5}, {"beta": 1}, {"gamma": 0}, {"delta": 0.5}, {"weights": [1, 1, 1, 1]},
        {"task": "li"}, {"stages": ["exact", "synonym"]}, {"tokenizer": "13a"}, {"normalize": False},
        {"normalize": False, "lowercase": False}, {"drop_punctuation": True}, {"characters": True},
        {"function_words": "de"}, {"function_words": ["a"]}, {"function_words": []}, {"lang": "it"},
    ]  # fmt: skip
    signatures = {MeteorScorer("1.5", **options).score(["a"], ["a"]).signature for options in changes}
    assert len(signatures) == len(changes)


@pytest.mark.parametrize(
    ("variant", "options", "message"),
    [
        ("nltk", {"delta": 0.5}, "option of the variants '1.5' and 'coco'"),
        ("nltk", {"alpha": 1.5}, "alpha must be from 0 to 1"),
        ("nltk", {"beta": -1}, "beta must be 0 or more"),
        ("paper", {"stages": ["exact", "paraphrase"]}, "no paraphrase stage"),
        ("paper", {"stages": ["stem", "exact"]}, "start with 'exact'"),
        ("paper", {"stages": []}, "start with 'exact'"),
        ("1.5", {"lang": "de", "stages": ["exact", "paraphrase"]}, "paraphrases="),
        ("1.5", {"lang": "de", "task": "adq"}, "no 'adq' parameters"),
        ("1.5", {"lang": "it", "normalize": True}, "only in en, cs"),
        ("1.5", {"lowercase": False}, "needs normalize=False"),
        ("coco", {"normalize": False, "lowercase": False}, "ptb tokenizer always lower-cases"),
        ("nltk", {"tokenizer": "unicode", "lowercase": False}, "always lower-cases"),
        ("1.5", {"normalize": False, "drop_punctuation": True}, "needs normalize=True"),
        ("1.5", {"weights": [1, 1]}, "for each stage: exact, stem, synonym, paraphrase"),
        ("1.5", {"task": "universal"}, "needs your own"),
        ("1.5", {"paraphrases": "no-such-table.gz"}, "no paraphrase table at"),
        ("1.5", {"resources": "no-such-folder"}, "no-such-folder is not one"),
    ],
)
def test_options_that_cannot_work_are_refused(variant, options, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        MeteorScorer(variant, **options)


@pytest.mark.parametrize(
    "text",
    ["the " * 2000, "a " * 100_000, "x" * 200_000, "?!" * 100_000, "\0" * 1000, ""],
    ids=["repeated", "repeated to the limit", "one word", "punctuation", "NUL", "empty"],
)
def test_degenerate_predictions_score_next_to_nothing(scorer, text):
    warnings.filterwarnings("ignore", ".*too long or repetitive")
    assert 0 <= scorer.score([text], ["The dog and a cat chase the ball."]).score < 0.02


def test_a_long_repeated_text_matches_itself(scorer):
    assert scorer.score(["dog " * 2000], ["dog " * 2000]).score == pytest.approx(1)


def test_a_pair_beyond_the_limit_is_refused_by_its_place(scorer):
    rows = ["a dog", "a " * 100_000], ["a dog", ["a cat", "a " * 100_000]]
    if scorer.variant == "nltk":
        assert scorer.score(*rows).scores[1] == pytest.approx(1)
    else:
        with pytest.raises(ValueError, match=r"predictions\[1\] and references\[1\]\[1\].*25,000,000"):
            scorer.score(*rows)


def test_too_many_candidates_are_refused():
    official_folder()
    with pytest.raises(ValueError, match=r"predictions\[0\].*8,388,608 places"):
        MeteorScorer("1.5").score(["dog " * 3000], ["dogs " * 3000])

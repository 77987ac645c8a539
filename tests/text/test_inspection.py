"""Each kind of misread input gets one warning with its count, its first row and the fix."""

import pickle
import unicodedata

import pytest

import refscore
from refscore.text.batch import Batch
from tests.support import systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

PREDICTIONS = [f"The tram number {n} waits at a stop." for n in range(6)]
REFERENCES = [f"Tram {n} is waiting at the stop." for n in range(6)]
KOREAN = ["고양이가 창가에서 잠을 잔다"], ["고양이는 창가에서 잔다"]


def found(predictions, references, scorer=None):
    result = (scorer or refscore.BleuScorer(max_order=1)).score(predictions, references)
    return [(warning.kind, warning.count, warning.column, warning.row) for warning in result.warnings]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("special-tokens", "A tram.<|endoftext|>"),
        ("reasoning", "<think>Hm.</think>A tram."),
        ("markdown", "A **tram**."),
        ("subwords", "A tr@@ am."),
        ("moses", "It &apos;s a tram."),
        ("sentence-marks", "A tram.<n>It waits."),
    ],
)
@pytest.mark.parametrize("name", ["bleu", "rouge", "meteor", "cider_d"])
def test_two_marked_rows_among_thousands_are_found(name, kind, text):
    predictions = PREDICTIONS * 500
    predictions[1777] = predictions[2999] = text
    scorer = refscore.load(name).scorer
    assert found(predictions, REFERENCES * 500, scorer) == [(kind, 2, "predictions", 1777)]


def test_a_stray_mark_is_found_in_a_large_corpus_and_counted_over_its_blocks():
    predictions = PREDICTIONS * 8000
    predictions[20_001] = predictions[47_003] = "A tram.</s>"
    assert found(predictions, REFERENCES * 8000) == [("special-tokens", 2, "predictions", 20_001)]


@pytest.mark.parametrize("period", [2, 3, 8, 9])
def test_a_sign_in_every_few_rows_is_found(period):
    predictions = ["['a b', 'c']" if row % period == 1 else "a b" for row in range(576)]
    assert found(predictions, ["a b c"] * 576) == [("saved-list", 576 // period, "predictions", 1)]


def test_marks_that_the_references_share_are_text():
    assert found(["Use **bold** &amp; `code`."], ["Write **bold** &amp; `code`."]) == []


def test_a_list_or_dict_on_one_side_only():
    assert found(["a b", "c"], ["a b c", '{"text": "a b"}']) == [("saved-list", 1, "references", 1)]
    assert found(['{"text": "a c"}', '["a b"]'], ['{"text": "a b"}', '["a c"]']) == []


def test_many_empty_predictions_are_counted_over_the_whole_corpus():
    assert found(["", " ", *PREDICTIONS[2:]], REFERENCES) == [("empty-prediction", 2, "predictions", 0)]
    scorer = refscore.BleuScorer()
    parts = scorer.statistics(["", ""], REFERENCES[:2]), scorer.statistics(PREDICTIONS * 5, REFERENCES * 5)
    assert scorer.result(refscore.Statistics.merge(parts)).warnings == []


def test_one_warning_never_hides_another():
    kinds = [kind for kind, *_ in found(["**a**</s>"], ["a"], refscore.BleuScorer(max_order=9))]
    assert kinds == ["special-tokens", "markdown", "too-short"]


def test_copies_are_told_from_short_exact_answers():
    leaked = [[reference, prediction] for reference, prediction in zip(REFERENCES, PREDICTIONS, strict=True)]
    assert found(PREDICTIONS, leaked) == [("copies", 6, "predictions", 0)]
    assert found(["yes", "no", "two", "red"], ["yes", "no", "two", "red"]) == []


def test_tokenised_text_against_raw_matters_only_under_some_tokenizers():
    assert found([text.replace(".", " .") for text in PREDICTIONS], REFERENCES) == []
    tokenized = [text.replace(".", " , doesn 't it .") for text in PREDICTIONS]
    assert found(tokenized, REFERENCES) == [("moses", 6, "predictions", 0)]
    assert found(REFERENCES, tokenized) == [("moses", 6, "references", 0)]
    assert found(tokenized, tokenized[::-1]) == []
    assert found(tokenized, REFERENCES, refscore.RougeScorer()) == []


@pytest.mark.parametrize(
    ("prediction", "reference", "lang"),
    [
        ("Трамвай ждёт.", "The tram waits.", "en"),
        ("The tram waits.", "Tesla 电车在车站等候。", "zh"),
        ("电车在车站等候。", "전차가 정류장에서 기다린다.", "ko"),
        ("ट्राम इंतज़ार कर रही है", "ট্রাম অপেক্ষা করছে", "bn"),
    ],
)
def test_another_script(prediction, reference, lang):
    scorer = refscore.BleuScorer(max_order=1, lang=lang)
    assert found([reference, prediction], [reference] * 2, scorer) == [("script", 1, "predictions", 1)]


@pytest.mark.parametrize("text", ["Café très agréable", "Tiếng Việt", "고양이가 잔다", "লোকটি নৌকায়"])
def test_normal_forms(text):
    forms = [unicodedata.normalize("NFD", text)], [unicodedata.normalize("NFC", text)]
    assert found(*forms, refscore.RougeScorer()) == []
    assert found(*forms) == [("normal-form", 1, "predictions", 0)]
    assert found(*forms[::-1]) == [("normal-form", 1, "references", 0)]
    assert found(forms[0], forms[0]) == []
    assert refscore.ChrfScorer().score(*forms).score == 1


def test_korean_is_warned_of_until_the_user_chooses():
    assert found(*KOREAN) == found(*KOREAN, refscore.RougeScorer()) == [("korean", 1, "predictions", 0)]
    assert found(*KOREAN, refscore.BleuScorer(lang="ko")) == []
    assert found(*KOREAN, refscore.BleuScorer(tokenizer="13a")) == []


def test_the_length_penalty_is_warned_of_and_can_be_turned_off():
    long = [text * 6 for text in PREDICTIONS]
    assert found(long, REFERENCES, refscore.CiderDScorer()) == [("length-penalty", 6, "predictions", 0)]
    off = refscore.load("cider_d").compute(predictions=long, references=REFERENCES, sigma=None)["cider_d"]
    assert off == pytest.approx(refscore.CiderDScorer(sigma=1e9).score(long, REFERENCES).score)
    assert off > 1000 * refscore.CiderDScorer().score(long, REFERENCES).score


def test_a_comparison_names_the_system():
    outputs = {"good": PREDICTIONS * 4, "bad": PREDICTIONS * 3 + [text + "</s>" for text in PREDICTIONS]}
    with pytest.warns(refscore.RefscoreWarning, match=r"6 rows, first systems\['bad'\]\[18\]") as caught:
        refscore.compare(outputs, REFERENCES * 4, ["bleu", "rouge", "cider_d"], resamples=10)
    assert len(caught) == 1


def test_warnings_and_errors_keep_their_fields_between_processes():
    (warning,) = refscore.BleuScorer(max_order=1).score(["a", "b</s>"], ["a", "b"]).warnings
    with pytest.raises(refscore.RefscoreError) as raised:
        refscore.BleuScorer().score(["a", None], ["a", "b"])
    for problem in warning, raised.value:
        copy = pickle.loads(pickle.dumps(problem))
        assert (str(copy), copy.kind, copy.column, copy.row) == (str(problem), problem.kind, "predictions", 1)


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("coco_karpathy_test", "en"),
        ("coco_demo_1000", "en"),
        ("wmt23_en-de", "de"),
        ("wmt23_en-zh", "zh"),
        ("wmt23_en-ja", "ja"),
        ("ted_mqm_en-de", "de"),
    ],
)
def test_real_systems_get_no_false_alarm(name, lang):
    outputs, references = systems(name)
    scorers = [each(lang=lang) for each in (refscore.BleuScorer, refscore.RougeScorer, refscore.CiderDScorer)]
    for predictions in outputs.values():
        batch = Batch.check(predictions, references)
        assert [scorer.inspect(batch) for scorer in scorers] == [{}] * 3

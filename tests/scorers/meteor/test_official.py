"""The `1.5` and `coco` variants, against the Meteor 1.5 jar and published figures."""

import random
import re

import numpy as np
import pytest
from scipy.stats import kendalltau

from refscore import MeteorScorer
from refscore.scorers.meteor.resources import jar_member
from tests.scorers.meteor.jar import jar_scores, jar_statistics, official_folder, our_statistics, write_table
from tests.support import ROOT, java_ptb, rows, systems

# Few words, with stems, synonyms and paraphrases in common, make many matches contest each position.
WORDS = "a the dog dogs hound run runs running big large of lot many is , man men"


@pytest.fixture(autouse=True)
def _official_files():
    official_folder()


def crowded_rows(count, longest=14):
    generator = random.Random(1)

    def text():
        return " ".join(generator.choices(WORDS.split(), k=generator.randint(1, longest)))

    return [text() for _ in range(count)], [
        [text() for _ in range(generator.randint(1, 3))] for _ in range(count)
    ]


@pytest.fixture(scope="module")
def small_table(tmp_path_factory):
    generator = random.Random(2)
    phrases = [
        " ".join(generator.choices(WORDS.split(), k=generator.choice([1, 2, 2, 3]))) for _ in range(600)
    ]
    entries = [
        ("der", "die"),
        ("in der", "im"),
        ("de la", "du"),
        *zip(phrases[::2], phrases[1::2], strict=True),
    ]
    return write_table(tmp_path_factory.mktemp("table") / "table.gz", entries)


def assert_equals_jar(scorer, predictions, references, *flags):
    result = scorer.score(predictions, references)
    statistics = jar_statistics(predictions, references, *flags)
    assert our_statistics(result).tolist() == statistics.tolist()
    segments, corpus = jar_scores(statistics, *flags)
    assert result.scores == pytest.approx(segments, abs=1e-12)
    assert result.score == pytest.approx(corpus, abs=1e-12)


@pytest.mark.parametrize(
    ("prediction", "references", "expected"),
    [
        ("", ["a dog"], 0),
        ("a dog", ["a dog"], 1),
        ("dogs", ["dog"], 0),
        ("big dogs", ["dog large"], 0),
        ("two dogs", ["two dog"], 0.7),
        ("a dogs run", ["a dog runs"], 0.6571428571428571),
        ("a couch", ["a sofa", "a chair"], 0.85),
        ("A man rides a horse.", ["A man is riding a horse."], 0.4356602863652688),
        ("the cat sat on the mat", ["on the mat sat the cat"], 0.4776696620223255),
    ],
)
def test_values_recorded_from_the_jar(prediction, references, expected):
    assert MeteorScorer("1.5").score([prediction], [references]).score == pytest.approx(expected, abs=1e-15)


def test_all_statistics_on_flickr8k():
    predictions, references = systems("flickr8k_expert")
    recorded = [row["meteor"] for row in rows("flickr8k_expert")]
    result = MeteorScorer("1.5").score(predictions["only"], references)
    assert our_statistics(result).tolist() == [row["stats"] for row in recorded]
    assert result.scores == pytest.approx([row["score"] for row in recorded], abs=1e-15)


def test_published_figure_on_the_coco_demo():
    predictions, references = systems("coco_demo_1000")
    assert round(MeteorScorer("coco").score(predictions["only"], references).score, 6) == 0.195255


def test_the_model_cards_figures_on_the_coco_demo():
    predictions, references = systems("coco_demo_1000")
    card = (ROOT / "metrics/meteor/README.md").read_text(encoding="utf-8")
    for variant in ("nltk", "paper"):
        (figure,) = re.findall(rf"`{variant}` (?:gives )?(0\.\d+)", card)
        assert f"{MeteorScorer(variant).score(predictions['only'], references).score:.4f}" == figure


def test_published_correlation_on_flickr8k():
    predictions, references = systems("flickr8k_expert")
    scores = MeteorScorer("coco").score(predictions["only"], references).scores
    ratings = np.ravel([row["human"] for row in rows("flickr8k_expert")])
    assert round(100 * kendalltau(np.repeat(scores, 3), ratings, variant="c").statistic, 3) == 41.822


def test_english_equals_the_jar_run_live():
    # One run of the jar for everything, because it takes ten seconds to read its table.
    captions, caption_references = systems("coco_karpathy_test")
    summaries, summary_references = systems("summeval_cnndm")
    coco = captions["system2"][:500], caption_references[:500]
    by_turns = [list(summaries.values())[row % len(summaries)][row] for row in range(100)]
    raw = [
        (captions["system2"][500:1000], caption_references[500:1000]),
        (by_turns, [group[:3] for group in summary_references]),
        crowded_rows(500),
        crowded_rows(8, longest=150),
    ]
    tokenized = [text for (text,) in java_ptb([[text] for text in coco[0]])], java_ptb(coco[1])

    results = [MeteorScorer("coco").score(*coco), *(MeteorScorer("1.5").score(*part) for part in raw)]
    columns = ([item for part in [tokenized, *raw] for item in part[column]] for column in range(2))
    expected = jar_statistics(*columns, "-l", "en", "-norm")
    assert np.concatenate(list(map(our_statistics, results))).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        *(({"task": task}, ["-norm", "-t", task]) for task in ("adq", "hter", "util", "li", "tune")),
        ({"drop_punctuation": True}, ["-norm", "-noPunct"]),
        ({"task": "util", "characters": True}, ["-norm", "-t", "util", "-ch"]),
        ({"normalize": False}, ["-lower"]),
        ({"normalize": False, "lowercase": False}, []),
        (
            {"alpha": 0.3, "beta": 2, "gamma": 0.1, "delta": 0.9, "weights": [0.9, 0.1, 0.2, 0.3]},
            ["-norm", "-p", "0.3 2 0.1 0.9", "-w", "0.9 0.1 0.2 0.3"],
        ),
    ],
)
def test_english_tasks_and_options(options, flags, small_table):
    predictions, references = crowded_rows(150)
    predictions += ["The Dogs aren't RUNNING, Mr. Yeats 😀.", "a dog", "?"]
    references += [["the dog is Running, Mr. yeats 😀"], ["a dog"], ["!"]]
    scorer = MeteorScorer("1.5", paraphrases=small_table, **options)
    assert_equals_jar(scorer, predictions, references, "-l", "en", "-a", small_table, *flags)


def test_german_without_paraphrases():
    predictions, references = systems("wmt23_en-de")
    scorer = MeteorScorer("1.5", lang="de", stages=["exact", "stem"])
    flags = ["-l", "de", "-norm", "-m", "exact stem", "-w", "1.0 0.8"]
    assert_equals_jar(scorer, next(iter(predictions.values())), references, *flags)


def summaries_in(language):
    chosen = [row for row in rows("multi_summeval") if row["lang"] == language][:60]
    return [row["prediction"] for row in chosen], [row["references"] for row in chosen]


@pytest.mark.parametrize(
    ("language", "text"), [("de", "de"), ("es", "es"), ("fr", "fr"), ("ru", "ru"), ("cz", "en")]
)
def test_other_languages_with_a_table(language, text, small_table):
    scorer = MeteorScorer("1.5", lang=language, paraphrases=small_table)
    assert_equals_jar(scorer, *summaries_in(text), "-l", language, "-norm", "-a", small_table)


def test_a_languages_own_function_words(tmp_path):
    (tmp_path / "words").write_bytes(jar_member("function/french.words", official_folder()))
    scorer = MeteorScorer("1.5", lang="fr", stages=["exact"], function_words="fr")
    flags = ["-l", "fr", "-norm", "-m", "exact", "-w", "1.0", "-s", tmp_path / "words"]
    assert_equals_jar(scorer, *summaries_in("fr"), *flags)


@pytest.mark.parametrize("language", ["tr", "other"])
def test_languages_with_language_independent_parameters(language):
    scorer = MeteorScorer("1.5", lang=language, tokenizer="none", lowercase=True)
    assert_equals_jar(scorer, *summaries_in("tr"), "-l", language, "-lower")


def test_universal_task(small_table, tmp_path):
    (tmp_path / "function.words").write_text("a\nthe\nof\n")
    (tmp_path / "paraphrase.gz").write_bytes(small_table.read_bytes())
    scorer = MeteorScorer("1.5", task="universal", paraphrases=small_table, function_words=["a", "the", "of"])
    assert_equals_jar(scorer, *crowded_rows(150), "-new", tmp_path)

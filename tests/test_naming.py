"""Every function that takes metrics takes the same kinds of them, and the same common options."""

import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import refscore
from refscore import BleuScorer, ChrfScorer, RougeScorer, TerScorer
from refscore.catalog import make_scorers
from refscore.cli.app import run
from refscore.distributed import score_across_ranks
from refscore.integrations.training.generator import Answer

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

# Each of the common options changes the score of these rows.
PREDICTIONS = ["the **red** ferry left the dock today<|im_end|>", "电车 在 车站等候, it waits at the stop."]
REFERENCES = ["the red ferry left the dock today at six", "电车在车站等着, it waits at the last stop."]


def shared_words(predictions, references):
    pairs = zip(predictions, references, strict=True)
    return [len(set(text.split()) & set(group[0].split())) / len(text.split()) for text, group in pairs]


def combined():
    import evaluate

    return evaluate.combine([refscore.load("chrf"), refscore.load("ter")])


def plain(scorer):
    return scorer.score(PREDICTIONS, REFERENCES)


#: How the user names the metrics, and the plain scorer behind each key.
KINDS = {
    "name": (lambda: "chrf", {"chrf": ChrfScorer()}),
    "variant": (lambda: "bleu:sacrebleu", {"bleu": BleuScorer("sacrebleu")}),
    "shorthand": (lambda: "chrF++", {"chrf++": ChrfScorer("++")}),
    "scorer": (lambda: ChrfScorer(beta=1), {"chrf": ChrfScorer(beta=1)}),
    "module": (lambda: refscore.load("chrf", "++"), {"chrf": ChrfScorer("++")}),
    "options": (lambda: {"chrf": {"beta": 3}}, {"chrf": ChrfScorer(beta=3)}),
    "label": (lambda: {"mine": ChrfScorer(beta=1)}, {"mine": ChrfScorer(beta=1)}),
    "labelled options": (lambda: {"CHRF": {"chrf": {"beta": 3}}}, {"CHRF": ChrfScorer(beta=3)}),
    "blend": (lambda: {"chrf++": 1}, {"chrf++": ChrfScorer("++")}),
    "labelled blend": (lambda: {"mix": {"rougeL": 1}}, {"mix": RougeScorer(rouge_types=["rougeL"])}),
    "function": (lambda: shared_words, {"shared_words": make_scorers(shared_words)[0]}),
    "suite": (lambda: "wmt", {"bleu": BleuScorer("sacrebleu"), "chrf": ChrfScorer(), "ter": TerScorer()}),
    "combine": (combined, {"chrf": ChrfScorer(), "ter": TerScorer()}),
    "variants": (
        lambda: [ChrfScorer(), ChrfScorer("++")],
        {"chrf": ChrfScorer(), "chrf++": ChrfScorer("++")},
    ),
    "labels": (lambda: {"A": "chrf", "B": "chrf:++"}, {"A": ChrfScorer(), "B": ChrfScorer("++")}),
}


class Letters:
    """A model's tokenizer, with one token for each character."""

    pad_token_id, eos_token_id, bos_token_id, unk_token_id = 0, None, None, None

    def __call__(self, text_target, **_):
        return {"input_ids": [list(map(ord, text)) for text in text_target]}

    def batch_decode(self, rows, **_):
        return ["".join(chr(token) for token in row if token) for row in rows]


def evaluation(predictions=PREDICTIONS, labels=REFERENCES):
    ids = [np.array([list(map(ord, x.ljust(60, "\0"))) for x in texts]) for texts in (predictions, labels)]
    return SimpleNamespace(predictions=ids[0], label_ids=ids[1], inputs=None)


def by_compare(metrics, **options):
    found = refscore.compare({"only": PREDICTIONS}, REFERENCES, metrics, resamples=2, **options)
    return {key: each.score for key, each in found.estimates["only"].items()}


def by_correlation(metrics, **options):
    found = refscore.correlate_outputs(
        PREDICTIONS, REFERENCES, {"h": [1, 2]}, metrics, resamples=0, **options
    )
    return {key: result.values[key] for key, result in found["h"].results.items()}


def by_trainer(metrics, **options):
    return refscore.compute_metrics(Letters(), metrics, REFERENCES, strip_prompt=False, **options)(
        evaluation()
    )


def by_callback(metrics, **options):
    pytest.importorskip("torch")
    rows = [{"prompt": "?", "reference": text, "lp": lp} for text, lp in zip(REFERENCES, PAIRS, strict=True)]
    callback = refscore.GenerationCallback(rows, metrics, **options)
    assert callback._generation == {}
    callback._generate = lambda *_: [Answer(text, None) for text in PREDICTIONS]
    scores = callback._evaluate(SimpleNamespace(output_dir=""), 0, SimpleNamespace(tokenizer=None))
    return {key.removeprefix("eval_"): score for key, score in scores.items()}


def by_suite(metrics, **options):
    return refscore.suite("wmt", metrics, **options).score(PREDICTIONS, REFERENCES)


def by_ranks(metrics, **options):
    report = score_across_ranks(metrics, PREDICTIONS, REFERENCES, **options)
    return {key: report[key] for scorer in make_scorers(metrics) for key in scorer.keys}


def by_reward(metric, **options):
    return pickle.loads(pickle.dumps(refscore.reward(metric, **options)))(PREDICTIONS, REFERENCES)


def by_mbr(metric, **options):
    chosen = refscore.mbr([[text] for text in PREDICTIONS], metric, references=REFERENCES, **options)
    return [score for (score,) in chosen.utilities]


FOR_CORPORA = [by_compare, by_correlation, by_trainer, by_callback, by_suite, by_ranks]
FOR_ROWS = [by_reward, by_mbr]
OPTIONS = [{"lang": "th"}, {"tokenizer": "char"}, {"clean": "llm"}, {"raw": True}]
PAIRS = ["zh-en", "en-th"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("entry", FOR_CORPORA + FOR_ROWS)
def test_every_kind_of_metric_works_everywhere(entry, kind):
    metrics, scorers = KINDS[kind]
    if entry in FOR_CORPORA:
        assert entry(metrics()) == pytest.approx({key: plain(each).score for key, each in scorers.items()})
    elif len(scorers) == 1:
        assert entry(metrics()) == pytest.approx(plain(*scorers.values()).scores)
    else:
        with pytest.raises(refscore.RefscoreError, match="one metric, or a weighted sum"):
            entry(metrics())


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(
    "metric", ["bleu:sacrebleu", {"bleu": BleuScorer("sacrebleu")}, {"bleu:sacrebleu": 1}]
)
@pytest.mark.parametrize("entry", FOR_CORPORA + FOR_ROWS)
def test_every_common_option_works_everywhere(entry, metric, options):
    expected = plain(BleuScorer("sacrebleu", **options))
    assert expected.score != plain(BleuScorer("sacrebleu")).score
    assert entry(metric, **options) == pytest.approx(
        expected.scores if entry in FOR_ROWS else {"bleu": expected.score}
    )


@pytest.mark.parametrize("entry", FOR_CORPORA + FOR_ROWS)
def test_lang_may_be_of_no_use_but_a_tokenizer_may_not(entry):
    assert entry(shared_words, lang="de") == entry(shared_words)
    with pytest.raises(refscore.RefscoreError, match="option 'tokenizer'"):
        entry(ChrfScorer(), tokenizer="char")


def alone(row, lang):
    return BleuScorer("sacrebleu", lang=lang).score([PREDICTIONS[row]], [REFERENCES[row]]).score


@pytest.mark.parametrize(
    "scores",
    [
        lambda: by_trainer("bleu:sacrebleu", lang=PAIRS),
        lambda: by_callback("bleu:sacrebleu", lang=PAIRS),
        lambda: by_callback("bleu:sacrebleu", lang_column="lp"),
        lambda: refscore.suite("wmt", "bleu").score(PREDICTIONS, REFERENCES, lang=iter(PAIRS)),
    ],
)
def test_each_language_is_logged_beside_the_average(scores):
    first, second = alone(0, "en"), alone(1, "th")
    assert scores() == pytest.approx(
        {"bleu": (first + second) / 2, "bleu/zh-en": first, "bleu/en-th": second}
    )


def test_a_labelled_metric_reports_the_average_of_its_languages():
    (labelled,) = make_scorers({"mine": "chrf"})
    ours, theirs = (each.score(PREDICTIONS, REFERENCES, lang=PAIRS) for each in (labelled, ChrfScorer()))
    assert list(ours.to_dict(details=True).values()) == list(theirs.to_dict(details=True).values())
    assert ours.to_dict()["mine"] != plain(labelled).score


def test_languages_follow_the_rows_when_a_trainer_reorders_them():
    metrics = refscore.compute_metrics(
        Letters(),
        "bleu:sacrebleu",
        {"mixed": REFERENCES, "thai": REFERENCES[1:]},
        strip_prompt=False,
        lang={"mixed": PAIRS, "thai": "th"},
    )
    assert metrics(evaluation(PREDICTIONS[::-1], REFERENCES[::-1])) == by_trainer(
        "bleu:sacrebleu", lang=PAIRS
    )
    assert metrics(evaluation(PREDICTIONS[1:], REFERENCES[1:])) == {"bleu": alone(1, "th")}


def test_rewards_and_mbr_score_each_row_in_its_language():
    expected = [alone(0, "en"), alone(1, "th")]
    assert by_mbr("bleu:sacrebleu", lang=PAIRS) == pytest.approx(expected)
    unnamed, named = refscore.reward("bleu:sacrebleu"), refscore.reward("bleu:sacrebleu", lang_column="lp")
    assert unnamed(PREDICTIONS, REFERENCES, lang=PAIRS) == expected
    assert named(PREDICTIONS[1:] * 2, REFERENCES[1:], samples_per_row=2, lp=["th"]) == [expected[1]] * 2
    as_trl = {"completions": PREDICTIONS, "prompts": ["?"] * 2, "references": [None, REFERENCES[1]]}
    assert named(**as_trl, lp=[None, "th"]) == [None, expected[1]]
    assert unnamed(**as_trl, lang=["python"] * 2) == [None, alone(1, None)]
    with pytest.raises(refscore.RefscoreError, match="lang_column 'lp'"):
        named(**as_trl)
    with pytest.raises(refscore.RefscoreError, match="lang_column"):
        refscore.reward("bleu", lang=PAIRS)


def test_the_models_tokenizer_may_still_be_given_by_name():
    metrics = refscore.compute_metrics(tokenizer=Letters(), metrics="chrf", strip_prompt=False)
    assert metrics(evaluation()) == {"chrf": plain(ChrfScorer()).score}
    pytest.importorskip("torch")
    rows, letters = [{"prompt": "?", "reference": "a"}], Letters()
    assert refscore.GenerationCallback(rows, "chrf", tokenizer=letters)._generation == {"tokenizer": letters}


def test_a_metric_keeps_an_option_that_it_sets_itself():
    metrics = {"a": BleuScorer(tokenizer="none"), "b": {"bleu": {"tokenizer": "intl"}}, "c": "bleu"}
    assert [each.tokenizer.name for each in make_scorers(metrics, tokenizer="char")] == [
        "none",
        "intl",
        "char",
    ]
    assert refscore.reward(metrics["a"], tokenizer="char").scorer.tokenizer.name == "char"


@pytest.mark.parametrize(
    ("metrics", "titles"),
    [
        (["bleu:sacrebleu", "bleu"], {"bleu:sacrebleu": "BLEU (sacrebleu)", "bleu": "BLEU"}),
        (
            [ChrfScorer(beta=1), ChrfScorer(beta=3)],
            {"chrf:beta=1": "chrF (beta=1)", "chrf:beta=3": "chrF (beta=3)"},
        ),
        (
            {"stems": RougeScorer(rouge_types=["rouge1", "rougeL"], use_stemmer=True)},
            {"stems_rouge1": "ROUGE-1 (stems)", "stems_rougeL": "ROUGE-L (stems)"},
        ),
        (refscore.suite("coco", ["cider", "chrf++"]), {"cider_d": "CIDEr-D", "chrf++": "chrF++"}),
    ],
)
def test_keys_and_titles(metrics, titles):
    assert refscore.compare({"only": PREDICTIONS}, REFERENCES, metrics, resamples=2).titles == titles


def test_labels_keep_two_metrics_details_and_signatures_apart():
    report = score_across_ranks(
        {"a": "ter", "b": TerScorer(case_sensitive=True)}, PREDICTIONS, REFERENCES, details=True
    )
    expected = plain(TerScorer()).to_dict(details=True)
    assert len(report) == 2 * len(expected)
    for key, value in expected.items():
        assert report["a" + key.removeprefix("ter") if key.startswith("ter") else f"a_{key}"] == value


def test_a_function_gets_what_it_asks_for_and_says_its_direction():
    def errors(predictions, references=None, sources=None, lang=None):
        return np.array(
            [len(text) + len(source) + len(lang) for text, source in zip(predictions, sources, strict=True)]
        )

    errors.higher_is_better = False
    assert refscore.reward(errors)(["a", "bb"], sources=["c", "d"], lang=["de", "en-GB"]) == [-4, -8]
    assert refscore.mbr([["long", "no"]], errors, sources=["c"], lang="de").best == ["no"]


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        (["bleu", "bleu"], "give each a label"),
        ("bleu:sacre", "Did you mean 'sacrebleu'"),
        ({"blue": {"max_order": 2}}, "Unknown metric 'blue'"),
        ({"all": "wmt"}, "stands for one metric"),
        (ChrfScorer, "A metric is a name"),
        (lambda text: 1, r"must take \(predictions, references\)"),
        (lambda predictions, references: 1.0, "must be a list"),
        (lambda predictions, references: [1.0], "equally long"),
        (lambda predictions, references: [1, float("nan")], r"a number for .*\[1\], not nan"),
    ],
)
def test_refusals(metrics, message):
    with pytest.raises(refscore.RefscoreError, match=message):
        by_compare(metrics)


def test_spbleu_is_sacrebleus_bleu_of_flores_pieces(monkeypatch):
    from refscore.text.tokenizers.registry import TOKENIZERS

    monkeypatch.setitem(TOKENIZERS, "flores200", TOKENIZERS["char"])  # The model is a download.
    expected = plain(BleuScorer("sacrebleu", tokenizer="char")).score
    assert by_compare(["spbleu", "bleu"], tokenizer="none")["spbleu"] == expected


def test_the_command_line_takes_the_same_names(tmp_path, capsys):
    rows = [
        {"prediction": text, "reference": right} for text, right in zip(PREDICTIONS, REFERENCES, strict=True)
    ]
    (path := tmp_path / "rows.json").write_text(json.dumps(rows), encoding="utf-8")
    names = ["chrf", "chrF++", "bleu", "bleu:sacrebleu", "chrf"]
    run(
        [
            "score",
            str(path),
            "--json",
            "-m",
            *names,
            "--option",
            "chrf++.beta=1",
            "--option",
            "bleu.max_order=2",
        ]
    )
    report = json.loads(capsys.readouterr().out)
    scorers = [
        ChrfScorer(),
        ChrfScorer("++", beta=1),
        BleuScorer(max_order=2),
        BleuScorer("sacrebleu", max_order=2),
    ]
    assert [report[name.lower()] for name in names[:4]] == [plain(each).score for each in scorers]

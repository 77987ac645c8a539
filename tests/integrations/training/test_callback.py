"""The callback on ids written for each case."""

import gc
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies

import refscore
from tests.nltk_oracle import require_nltk_data
from tests.support import close
from tests.tiny_comet import build
from tests.tiny_models import make_tokenizer, sentences

pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("error::refscore.RefscoreWarning")

TOKENIZER = make_tokenizer()
PREDICTIONS, LABELS, SOURCES = (sentences(6, seed) for seed in (4, 5, 6))
REFERENCES = [list(pair) for pair in zip(sentences(6, seed=7), LABELS, strict=True)]


def ids(texts, **options):
    rows = TOKENIZER(texts, padding=True, return_tensors="np", **options)["input_ids"]
    return np.where(rows == 0, -100, rows)


def generated(texts):
    """As T5 writes them, after its start token."""
    return np.pad(ids(texts), ((0, 0), (1, 0)))


def output(predictions=PREDICTIONS, labels=LABELS, inputs=None, **label_options):
    return transformers.EvalPrediction(
        generated(predictions), ids(labels, **label_options), inputs and ids(inputs)
    )


def rouge(*arguments, **options):
    return refscore.compute_metrics(TOKENIZER, {"rouge": {"rouge_types": ["rougeL"]}}, *arguments, **options)


def expected(predictions=PREDICTIONS, references=REFERENCES):
    return close({"rougeL": refscore.RougeScorer().score(predictions, references).values["rougeL"]})


def test_results_are_flat_floats_whatever_the_options():
    metrics = [refscore.load("bleu"), refscore.RougeScorer(use_aggregator=False), "meteor", "cider_d"]
    scores = refscore.compute_metrics(TOKENIZER, metrics)(output())
    assert list(scores) == ["bleu", "rouge1", "rouge2", "rougeL", "rougeLsum", "meteor", "cider_d"]
    assert set(map(type, scores.values())) == {float}


def test_pairs_lists_processors_and_pickled_copies_work():
    pair = generated(PREDICTIONS).tolist(), TOKENIZER(LABELS)["input_ids"]
    assert pickle.loads(pickle.dumps(rouge(REFERENCES)))(pair) == expected()
    processor = SimpleNamespace(tokenizer=TOKENIZER, batch_decode=None)
    assert refscore.compute_metrics(processor, "rouge")(pair) == refscore.compute_metrics(TOKENIZER, "rouge")(
        pair
    )


@given(order=strategies.permutations(range(6)), batch=strategies.integers(1, 6))
def test_raw_references_follow_their_rows_in_any_order_and_batch_size(order, batch):
    callback = rouge(iter(REFERENCES))
    for start in range(0, 6, batch):
        rows = order[start : start + batch]
        part = output([PREDICTIONS[row] for row in rows], [LABELS[row] for row in rows])
        scores = callback(part, compute_result=start + batch >= 6)
    assert scores == expected()


def test_labels_may_be_cut_short_or_lossy():
    assert rouge(REFERENCES)(output(truncation=True, max_length=3)) == expected()
    raw = [label.replace(" ", " Łódź ", 1) for label in LABELS]
    assert rouge(raw)(output(labels=raw)) == expected(references=raw)


def test_labels_that_lost_many_characters_are_refused_and_a_rare_symbol_is_noted():
    with pytest.raises(refscore.RefscoreError, match=r"60% of the labels' tokens.*references="):
        rouge()(output(labels=["a 공원에서 뛰는 강아지"] * 6))
    with pytest.warns(refscore.RefscoreWarning, match="A few.*references="):
        scores = rouge()(output(PREDICTIONS * 9, [f"~ {LABELS[0]}", *(LABELS * 9)[1:]]))
    assert scores == expected(references=LABELS)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_an_unknown_token_is_skipped_as_in_the_users_own_decoding():
    said = ["a <unk> dog", "the cat </s> <unk> <unk>"]
    assert rouge()(output(said, ["a dog", "the cat"])) == close({"rougeL": 1})


def test_a_samplers_padding_is_dropped():
    assert rouge(REFERENCES)(output(PREDICTIONS + PREDICTIONS[:2], LABELS + LABELS[:2])) == expected()


def test_rows_that_labels_cannot_tell_apart_are_paired_only_in_order():
    labels, references = ["a dog", "a dog", "the cat"], [["a dog", "red"], ["a dog", "mat"], ["the cat"]]
    predictions = ["red", "mat", "cat"]
    assert rouge(references)(output(predictions, labels)) == expected(predictions, references)
    with pytest.raises(ValueError, match="do not tell them apart"):
        rouge(references)(output(predictions[::-1], labels[::-1]))
    with pytest.raises(ValueError, match="more than one"):
        rouge({"one": references, "other": labels})(output(predictions, labels))


def test_a_label_that_is_only_part_of_the_reference_in_its_place_is_not_paired_with_it():
    references, predictions = [["a dog"], ["a dog red"], ["the cat red mat"]], ["red", "dog", "cat"]
    labels = ["a dog red", "a dog", "the cat red mat"]
    assert rouge(references)(output(predictions, labels)) == expected(predictions, labels)


@pytest.mark.parametrize(
    "labels",
    [ids(SOURCES), ids([f"say: {label}" for label in LABELS]), None, np.full((6, 3), -100), ids(["red"] * 6)],
    ids=["unrelated", "templated", "none", "masked", "constant"],
)
def test_labels_that_are_not_the_references_need_the_check_turned_off(labels):
    rows = transformers.EvalPrediction(generated(PREDICTIONS), labels)
    with pytest.raises(ValueError, match="check_labels=False"):
        rouge(REFERENCES)(rows)
    assert rouge(REFERENCES, check_labels=False)(rows) == expected()


def test_pairing_by_position_needs_as_many_rows():
    with pytest.raises(ValueError, match="has 5 rows"):
        rouge(REFERENCES, check_labels=False)(output(PREDICTIONS[:5], LABELS[:5]))


@pytest.mark.parametrize("labels", [None, np.full((6, 3), -100)], ids=["none", "masked"])
def test_having_neither_labels_nor_references_is_refused(labels):
    with pytest.raises(ValueError, match="references="):
        rouge()((generated(PREDICTIONS), labels))


@pytest.mark.parametrize("labels", [ids(LABELS), np.full((6, 3), -100)], ids=["labels", "masked"])
def test_a_prompt_is_found_behind_any_padding(labels):
    whole = [f"{source} {prediction}" for source, prediction in zip(SOURCES, PREDICTIONS, strict=True)]
    prompts = ids(SOURCES, add_special_tokens=False, padding_side="left")
    prompted = transformers.EvalPrediction(ids(whole, padding_side="left"), labels, prompts)
    assert rouge(REFERENCES, check_labels=False)(prompted) == expected()


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("decoder_only", "starts"),
    [
        (True, ["", ""]),
        (True, ["</s>", "</s>"]),
        (True, ["<pad>", "<pad>"]),
        (False, ["", ""]),
        (False, ["<pad>", ""]),
    ],
)
def test_predictions_that_may_hold_a_prompt_are_refused_without_the_inputs(side, decoder_only, starts):
    tokenizer = make_tokenizer(decoder_only)
    tokenizer.padding_side = side
    texts = ([f"{start} the dog" for start in starts], ["the dog", "the red dog"])
    pair = [tokenizer(each)["input_ids"] for each in texts]
    with pytest.raises(ValueError, match=r"include_for_metrics.*strip_prompt=False"):
        refscore.compute_metrics(tokenizer, "rouge")(pair)
    assert refscore.compute_metrics(tokenizer, "rouge", strip_prompt=False)(pair)["rouge1"] == close(0.9)


def test_whisper_needs_no_argument():
    vocabulary = {"<|endoftext|>": 0, "a": 1, "Ġ": 2, "b": 3}
    tokenizer = transformers.WhisperTokenizer(vocab=vocabulary, merges=[], pad_token="<|endoftext|>")
    pair = [[1, 2, 3]], [[1, 2, 1, 0]]
    assert refscore.compute_metrics(tokenizer, "rouge")(pair)["rouge1"] == close(0.5)


def test_predictions_may_start_with_a_language_code():
    tokenizer = make_tokenizer()
    tokenizer.add_special_tokens({"additional_special_tokens": ["de_DE"]})
    tokenizer.lang_code_to_id = {"de_DE": tokenizer.convert_tokens_to_ids("de_DE")}
    pair = [tokenizer([text])["input_ids"] for text in ("de_DE the dog", "the dog")]
    assert refscore.compute_metrics(tokenizer, "rouge")(pair)["rouge1"] == 1


@pytest.mark.parametrize("frozen", [False, True])
def test_generation_callback_moves_ahead_of_the_loggers(frozen):
    callback = refscore.GenerationCallback([{"prompt": "a", "reference": "b"}], "rouge")
    with pytest.warns(refscore.RefscoreWarning, match="Loggers may miss"):
        callback.on_prediction_step(None, object())
    callbacks = [transformers.DefaultFlowCallback(), transformers.PrinterCallback(), callback]
    if frozen:
        gc.freeze()
    try:
        callback.on_prediction_step(None, object())
    finally:
        gc.unfreeze()
    assert callbacks[0] is callback


def test_an_error_leaves_no_rows_behind():
    callback = rouge()
    callback(output(), compute_result=False)
    with pytest.raises(ValueError, match="5 predictions for 6 labels"):
        callback(output(PREDICTIONS[:5]), compute_result=False)
    assert callback(output(SOURCES)) == expected(SOURCES, LABELS)


@pytest.mark.parametrize("last", ["dog", "</s>"], ids=["cut", "forced end"])
def test_generation_that_stops_at_the_default_length_is_noticed(last):
    predictions = TOKENIZER([f"<pad> {'dog ' * 18}{last}"], add_special_tokens=False, return_tensors="np")
    with pytest.warns(refscore.RefscoreWarning, match="generation_max_length"):
        rouge()((predictions["input_ids"], ids(["dog " * 30])))
    rouge()((predictions["input_ids"], ids(["dog " * 5])))


def test_predictions_that_copy_their_inputs_are_kept():
    assert rouge()(output(inputs=PREDICTIONS)) == expected(references=LABELS)
    tokenizer = make_tokenizer()
    tokenizer.sep_token = "</s>"
    padded = tokenizer(SOURCES, padding=True)["input_ids"]
    copies = transformers.EvalPrediction(padded, ids(SOURCES), ids(SOURCES))
    assert refscore.compute_metrics(tokenizer, "rouge")(copies)["rougeL"] == 1
    copies.predictions = [[*row, 0] for row in padded]
    with pytest.raises(ValueError, match=r"strip_prompt=False.*strip_prompt=True"):
        refscore.compute_metrics(tokenizer, "rouge")(copies)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["bleu"], TOKENIZER), "must be the model's tokenizer"),
        ((TOKENIZER, ["blue"]), "Did you mean 'bleu'"),
        ((TOKENIZER, {"bleu": {"order": 2}}), "Did you mean 'max_order'"),
        ((TOKENIZER, "bleu", {"test": ["a", None]}), r"references\['test'\]\[1\]"),
        ((TOKENIZER, "bleu", []), "is empty"),
        ((TOKENIZER, "comet", ["a"], ["a", "b"]), "1 rows and sources has 2"),
        ((TOKENIZER, "comet", {"test": ["a"]}, ["a"]), "same keys"),
    ],
)
def test_mistakes_are_refused_before_training_starts(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        refscore.compute_metrics(*arguments)


def test_comet_takes_raw_sources_or_inputs_without_their_prefix(tmp_path):
    comet = refscore.CometScorer(model=build(tmp_path))
    score = close({"comet": comet.score(PREDICTIONS, LABELS, SOURCES).score})
    # The model's float32 sums depend on the order of the rows in a batch.
    backwards = close({"comet": comet.score(PREDICTIONS[::-1], LABELS[::-1], SOURCES[::-1]).score})
    prefixed = output(inputs=[f"say: {source}" for source in SOURCES])
    assert (
        refscore.compute_metrics(TOKENIZER, comet, LABELS, SOURCES)(output(PREDICTIONS[::-1], LABELS[::-1]))
        == backwards
    )
    assert refscore.compute_metrics(TOKENIZER, comet, source_prefix="say: ")(prefixed) == score
    with pytest.raises(ValueError, match="source_prefix='say: '"):
        refscore.compute_metrics(TOKENIZER, comet)(prefixed)
    assert refscore.compute_metrics(TOKENIZER, comet, source_prefix="")(prefixed) != score
    with pytest.raises(ValueError, match="check_labels=False"):
        refscore.compute_metrics(TOKENIZER, comet, sources=SOURCES)(output())
    assert refscore.compute_metrics(TOKENIZER, comet, sources=SOURCES, check_labels=False)(output()) == score
    with pytest.raises(ValueError, match="does not start with"):
        refscore.compute_metrics(TOKENIZER, comet, source_prefix="tell: ")(prefixed)
    with pytest.raises(ValueError, match="needs sources"):
        refscore.compute_metrics(TOKENIZER, comet)(output())


def test_rouge_lsum_splits_sentences_as_the_summarisation_example_does():
    nltk = require_nltk_data()
    rouge_scorer = pytest.importorskip("rouge_score.rouge_scorer")
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    except OSError:
        pytest.skip("needs google-t5/t5-small")
    said = "The fare went up by a third. The council met on Monday. Nobody came."
    meant = "The council met on Monday\nIt raised the fare. Nobody came to the meeting."
    official = rouge_scorer.RougeScorer(["rougeLsum"]).score(
        *("\n".join(nltk.sent_tokenize(text)) for text in (meant, said))
    )
    rows = transformers.EvalPrediction(*(tokenizer([text])["input_ids"] for text in (f"<pad>{said}", meant)))
    scores = refscore.compute_metrics(tokenizer, "rouge", [meant])(rows)
    assert scores["rougeL"] < scores["rougeLsum"] == close(official["rougeLsum"].fmeasure)


def test_predictions_are_cleaned_for_every_metric():
    callback = refscore.compute_metrics(TOKENIZER, ["rouge", "bleu"], clean=lambda _: LABELS[0])
    assert set(callback(output([PREDICTIONS[0]], [LABELS[0]])).values()) == {1}

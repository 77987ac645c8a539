"""Rewards, called plainly and by TRL."""

import pickle
import warnings

import pytest
from hypothesis import given, strategies

import refscore
from tests.support import as_coco, close
from tests.tiny_comet import build
from tests.tiny_models import make_model, make_tokenizer, sentences

SAMPLES, SOURCES = sentences(12, seed=1), sentences(12, seed=2)
REFERENCES = [sentences(3, seed) for seed in range(10, 22)]
CIDER = refscore.reward("cider_d", idf=REFERENCES)


def chat(role, text):
    return [{"role": role, "content": text}]


@given(rows=strategies.lists(strategies.integers(0, 11), max_size=20))
def test_a_samples_cider_is_the_official_one_in_any_batch(rows):
    official = pytest.importorskip("pycocoevalcap.cider.cider").Cider()
    _, scores = official.compute_score(*as_coco(SAMPLES, REFERENCES))
    rewards = CIDER([SAMPLES[row] for row in rows], [REFERENCES[row] for row in rows])
    assert rewards == close([scores[row] for row in rows])


def test_bleu_and_rouge_are_the_official_sentence_scores():
    sacrebleu = pytest.importorskip("sacrebleu")
    rouge = pytest.importorskip("rouge_score.rouge_scorer").RougeScorer(["rougeL"])
    pairs = list(zip(SAMPLES, REFERENCES, strict=True))
    assert refscore.reward("bleu", variant="sacrebleu")(SAMPLES, REFERENCES) == close(
        [sacrebleu.sentence_bleu(sample, group).score / 100 for sample, group in pairs]
    )
    assert refscore.reward(refscore.load("rouge"), key="rougeL")(SAMPLES, REFERENCES) == close(
        [rouge.score_multi(group, sample)["rougeL"].fmeasure for sample, group in pairs]
    )


def test_samples_share_their_rows_references():
    repeated = [group for group in REFERENCES[:4] for _ in range(3)]
    assert CIDER(SAMPLES, REFERENCES[:4], samples_per_row=3) == CIDER(SAMPLES, repeated)
    with pytest.raises(ValueError, match=r"12 completions for 4 rows.*samples_per_row"):
        CIDER(SAMPLES, REFERENCES[:4])


@pytest.mark.parametrize("scorer", ["cider_d", "cider", refscore.CiderDScorer()])
def test_cider_without_a_fixed_idf_is_refused(scorer):
    with pytest.raises(ValueError, match="Pass idf="):
        refscore.reward(scorer)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: chat("assistant", text),
        lambda text: [{"content": text}],
        lambda text: chat("assistant", [{"type": "image"}, {"type": "text", "text": text}]),
        lambda text: [
            {"role": "assistant", "tool_calls": []},
            *chat("tool", "dog"),
            *chat("assistant", text),
        ],
    ],
)
def test_a_conversation_is_scored_by_its_last_answer(wrap):
    rewards = CIDER(prompts=SOURCES, completions=map(wrap, SAMPLES), reference=REFERENCES, trainer_state=None)
    assert rewards == CIDER(SAMPLES, REFERENCES)


def test_empty_answers_get_zero():
    assert CIDER(["", chat("assistant", None), chat("tool", "dog")], REFERENCES[:3]) == [0, 0, 0]


def test_a_row_without_references_is_skipped_only_for_trl():
    references = [None, *REFERENCES[1:]]
    rewards = CIDER(prompts=SOURCES, completions=SAMPLES, references=references)
    assert rewards == [None, *CIDER(SAMPLES, REFERENCES)[1:]]
    assert CIDER(prompts=["a"], completions=["a"], references=[None]) == [None]
    with pytest.raises(TypeError, match=r"references\[0\]"):
        CIDER(SAMPLES, references)


def test_a_named_column_wins_and_must_exist():
    named = pickle.loads(pickle.dumps(refscore.reward(CIDER.scorer, reference_column="captions")))
    expected = CIDER(SAMPLES, REFERENCES)
    assert named(completions=SAMPLES, captions=REFERENCES, references=SOURCES) == expected
    assert named(SAMPLES, REFERENCES) == expected
    for reward in (named, CIDER):
        with pytest.raises(ValueError, match=r"prompts, answer.*reference_column"):
            reward(prompts=SOURCES, completions=SAMPLES, answer=REFERENCES)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="Did you mean 'rougeL'"):
        refscore.reward("rouge", key="rouge-L")(SAMPLES, REFERENCES)
    with pytest.raises(TypeError, match=r"\[0\] must be a string.*decode the ids"):
        CIDER([[4, 5]], REFERENCES[:1])
    with pytest.raises(ValueError, match="one metric"):
        refscore.reward(["bleu", "rouge"])


def test_a_warning_comes_once_and_not_at_every_step():
    reward = refscore.reward("rouge")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for rows in (1, 2, 3):
            reward(["a dog"] * rows, [["a dog", ""]] * rows)
    assert len(caught) == 1


def test_comet_can_take_its_sources_from_the_prompts(tmp_path):
    pytest.importorskip("transformers")
    comet = refscore.CometScorer(model=build(tmp_path, "kiwi"))
    reward = refscore.reward(comet, source_column="prompts")
    prompts = [[*chat("system", "Translate."), *chat("user", source)] for source in SOURCES]
    assert reward(prompts=prompts, completions=SAMPLES) == close(comet.score(SAMPLES, sources=SOURCES).scores)


@pytest.mark.parametrize("conversational", [False, True])
def test_grpo_trains_with_the_reward_and_logs_it_by_name(tmp_path, monkeypatch, conversational):
    trl = pytest.importorskip("trl")
    from datasets import Dataset

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)  # TRL reports each run.
    tokenizer = make_tokenizer(decoder_only=True)
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    prompt = chat("user", SOURCES[0]) if conversational else SOURCES[0]
    seen = []

    def spy(completions, **_):
        seen.extend(each[0]["content"] if conversational else each for each in completions)
        return [0.0] * len(completions)

    trainer = trl.GRPOTrainer(
        model=make_model(decoder_only=True),
        processing_class=tokenizer,
        reward_funcs=[CIDER, spy],
        train_dataset=Dataset.from_list([{"prompt": prompt, "references": REFERENCES[0]}]),
        args=trl.GRPOConfig(
            str(tmp_path),
            max_steps=1,
            num_generations=4,
            per_device_train_batch_size=4,
            max_completion_length=8,
            use_cpu=True,
            bf16=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        ),
    )
    trainer.train()
    mean = sum(CIDER(seen, REFERENCES[:1], samples_per_row=4)) / 4
    assert mean > 0
    assert trainer.state.log_history[0]["rewards/cider_d/mean"] == pytest.approx(mean)


def test_bleu_is_smoothed_unless_told_otherwise():
    sacrebleu = pytest.importorskip("sacrebleu")
    samples, references = ["the dog runs on grass", "a dog", "x y z"], ["a dog runs on the grass"] * 3
    expected = [sacrebleu.sentence_bleu(sample, references[:1]).score / 100 for sample in samples]
    assert min(expected[:2]) > expected[2]
    for metric in ("bleu", refscore.BleuScorer(), {"bleu": 1, "rougeL": 0}, {"bleu_4": 1}):
        assert refscore.reward(metric)(samples, references) == close(expected)
        for options in ({"smooth": False}, {"smooth_method": "none"}, {"raw": True}):
            assert refscore.reward(metric, **options)(samples, references) == [0, 0, 0]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize("metric", ["bleu", "spice", {"chrf": 0.5, "rougeL": 0.5}], ids=str)
def test_marks_are_repaired_unless_raw(metric):
    arguments = ["<think>A cat is on a bed.</think>A dog is on the grass."], ["A dog is on the grass."]
    assert refscore.reward(metric)(*arguments) == close([1])
    assert refscore.reward(metric, raw=True)(*arguments)[0] < 0.9


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_unspaced_text_is_segmented_unless_raw():
    arguments = ["一只狗在草地上跑", "两个女人坐着"], ["一只小狗在草地上跑"] * 2
    good, bad = refscore.reward("bleu")(*arguments)
    assert good > 0.5 > bad
    assert refscore.reward("bleu", raw=True)(*arguments) == [0, 0]

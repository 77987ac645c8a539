"""The recipes of docs/harnesses.md, in the real packages. Each must give the scores of `refscore score`."""

import json
import runpy
import subprocess
import sys
from unittest import mock

import pytest

from refscore import RefscoreError
from refscore.cli.app import run
from tests.support import ROOT, close, read_jsonl
from tests.tiny_models import generate, make_model, make_tokenizer, sentences

EXAMPLES = ROOT / "examples"
RECIPE = EXAMPLES / "lm_eval" / "translations.yaml"
#: Two processes cannot share seven rows equally, so a sampler repeats one.
ROWS = [{"source": text, "references": sentences(2 + i % 3, i)} for i, text in enumerate(sentences(7, 99))]
CHINESE = [
    {"source": "a", "references": "一个男孩在海滩上放红色的风筝。", "prediction": "男孩在海滩上放风筝。"},
    {"source": "b", "references": "两只狗在公园里追一个球。", "prediction": "两只狗在草地上追一个球。"},
]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")


def save(rows, path="rows.jsonl"):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def answered(rows, predictions):
    return [{**row, "prediction": text} for row, text in zip(rows, predictions, strict=True)]


def command_line(path, *flags):
    assert run(["score", str(path), "-o", "scores.json", *flags]) == 0
    with open("scores.json", encoding="utf-8") as file:
        scores = json.load(file)
    return {key: value for key, value in scores.items() if key.startswith(flags[1:])}


def save_model(decoder_only=False):
    model, tokenizer = make_model(decoder_only), make_tokenizer(decoder_only)
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    model.generation_config.max_new_tokens = 64  # As in the recipes.
    model.save_pretrained("model")
    tokenizer.save_pretrained("model")
    return model, tokenizer


def translated():
    """Save a model, and return rows with its predictions. Some references share 4-grams with them."""
    sources = [f"translate English to German: {row['source']}" for row in ROWS]
    rows = answered(ROWS, generate(*save_model(), sources))
    for row in rows[::2]:
        row["references"] = [*row["references"], row["prediction"] + " on the mat"]
    return rows


def lm_eval(rows, **changes):
    """Run the recipe, with some keys changed, on a model that answers each row's prediction."""
    harness, yaml = pytest.importorskip("lm_eval"), pytest.importorskip("yaml")
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.models.dummy import DummyLM
    from lm_eval.tasks import TaskManager

    class Model(DummyLM):
        def generate_until(self, requests):
            return [request.doc["prediction"] for request in requests]

    recipe = RECIPE.read_text(encoding="utf-8").replace("examples/translations.jsonl", save(rows))
    if changes.pop("stock", False):
        recipe = "task: translations\n" + recipe[recipe.index("dataset_path") :]
    with open("task.yaml", "w", encoding="utf-8") as file:
        file.write(recipe + (yaml.safe_dump(changes) if changes else ""))
    tasks = TaskManager(include_path=".", include_defaults=False)
    tracker = EvaluationTracker(output_path="out")
    with mock.patch("lm_eval.evaluator.add_env_info"):  # It takes seconds to describe the machine.
        output = harness.simple_evaluate(Model(), tasks=["translations"], task_manager=tasks)
    tracker.general_config_tracker.log_experiment_args("dummy", "", None, None, False)
    samples = output.pop("samples")
    tracker.save_results_aggregated(output, samples)
    tracker.save_results_samples("translations", samples["translations"])
    return output


def scores_of(output):
    results = output["results"]["translations"]
    return {key[:-5]: value for key, value in results.items() if key.endswith(",none") and value != "N/A"}


def test_the_page_shows_the_task_that_is_tested():
    assert RECIPE.read_text(encoding="utf-8") in (ROOT / "docs" / "harnesses.md").read_text(encoding="utf-8")


def test_lm_eval_reports_corpus_scores_over_all_references(tmp_path):
    output = lm_eval(answered(ROWS, sentences(7, 1)))
    flags = ["-m", "bleu", "chrf", "ter", "cider_d", "--lang", "de"]
    expected = command_line("rows.jsonl", *flags)
    assert scores_of(output) == close(expected)
    assert min(expected.values()) > 0
    (log,) = tmp_path.glob("out/**/samples_*.jsonl")
    assert command_line(log, *flags) == close(expected)
    assert [key for key, higher in output["higher_is_better"]["translations"].items() if not higher] == [
        "ter"
    ]
    (saved,) = tmp_path.glob("out/**/results_*.json")
    metadata = json.loads(saved.read_text(encoding="utf-8"))["configs"]["translations"]["metadata"]
    assert [each.split("|")[0] for each in metadata["refscore"]["signatures"]] == flags[1:5]


def test_lm_eval_takes_options_and_keeps_its_own_metrics():
    request = {"metrics": {"bleu": {"max_order": 2}, "rouge": None}, "lang": "zh"}
    own = [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}]
    scores = scores_of(lm_eval(CHINESE, refscore=request, metric_list=own))
    assert scores.pop("exact_match") == scores.pop("exact_match_stderr") == 0
    expected = command_line("rows.jsonl", "-m", "bleu", "--lang", "zh", "--option", "max_order=2")
    assert scores == close(expected | command_line("rows.jsonl", "-m", "rouge", "--lang", "zh"))


def test_lm_eval_scores_each_filter_alone():
    steps = {"all": [], "start": [{"function": "regex", "regex_pattern": "^(.{6})"}]}
    filters = [{"name": name, "filter": [*each, {"function": "take_first"}]} for name, each in steps.items()]
    results = lm_eval(CHINESE, refscore={"metrics": "chrf"}, filter_list=filters)["results"]["translations"]
    for name, length in {"all": None, "start": 6}.items():
        path = save(answered(CHINESE, [row["prediction"][:length] for row in CHINESE]))
        assert results[f"chrf,{name}"] == close(command_line(path, "-m", "chrf")["chrf"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"refscore": None}, "needs a line such as"),
        ({"refscore": {"metrics": "blue"}}, "bleu"),
        ({"refscore": {"metrics": "comet", "source_column": "english"}}, "no column 'english'"),
        ({"metric_list": [{"metric": "bleu"}]}, "both give bleu"),
        ({"output_type": "loglikelihood"}, "generate_until"),
    ],
)
def test_lm_eval_refuses_a_wrong_task_before_the_model_runs(changes, message):
    with pytest.raises(RefscoreError, match=message):
        lm_eval(ROWS, **changes)  # The model would fail on these rows, which have no prediction.


@pytest.mark.parametrize(("name", "rows"), [("bleu", CHINESE), ("cider_d", answered(ROWS, "abcdefg"))])
def test_hf_evaluate_is_refused_and_not_averaged(name, rows):
    entry = {"metric": str(ROOT / "metrics" / name), "hf_evaluate": True, "aggregation": "mean"}
    with pytest.raises(RefscoreError, match=f"one row at a time.*metrics: {name}"):
        lm_eval(rows, stock=True, metric_list=[entry])


def test_lightning_counts_each_row_once_on_two_processes():
    pytest.importorskip("lightning")
    rows = translated()
    command = [sys.executable, EXAMPLES / "lightning_validation.py", "model", save(rows)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr
    assert "Starting with 2 processes" in done.stderr
    logged = {key[4:]: value for key, value in json.loads(done.stdout.splitlines()[-1]).items()}
    # Lightning logs in float32.
    assert logged == pytest.approx(command_line("rows.jsonl", "-m", *logged), rel=1e-6)
    assert logged != pytest.approx(command_line(save([*rows, rows[0]]), "-m", *logged), rel=1e-3)


def test_grpo_is_rewarded_with_the_rows_scores(tmp_path):
    pytest.importorskip("trl")
    save_model(decoder_only=True)
    trainer = runpy.run_path(str(EXAMPLES / "train_grpo.py"))["build_trainer"]("model", save(ROWS))
    (reward,), rows, rewards = trainer.reward_funcs, [], []

    def recorded(completions, references, **columns):
        texts = [chat[-1]["content"] for chat in completions]
        rows.extend(answered([{"references": group} for group in references], texts))
        rewards.extend(reward(completions=completions, references=references, **columns))
        return rewards[-len(texts) :]

    trainer.reward_funcs = [recorded]
    trainer.train()
    command_line(save(rows), "-m", "chrf", "--segments", "segments.jsonl")
    expected = [row["chrf"] for row in read_jsonl(tmp_path / "segments.jsonl")]
    assert rewards == close(expected)
    assert trainer.state.log_history[0]["rewards/chrf/mean"] == pytest.approx(sum(expected[:4]) / 4)
    assert trainer.state.log_history[0]["grad_norm"] > 0


def test_the_loop_that_replaces_the_evaluator():
    pytest.importorskip("transformers")
    from datasets import Dataset

    rows = translated()
    code = (ROOT / "docs" / "harnesses.md").read_text(encoding="utf-8").split("```python")[-1].split("```")[0]
    names = {"dataset": Dataset.from_list(rows)}
    exec(code.replace("google-t5/t5-small", "model"), names)
    assert names["scores"]["bleu"] == close(command_line(save(rows), "-m", "bleu")["bleu"])
    assert names["scores"]["bleu"] > 0

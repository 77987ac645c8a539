"""The two training examples. The first fine-tunes the real google-t5/t5-small."""

import runpy

import pytest

from tests.support import ROOT, close


def test_t5_keeps_the_checkpoint_with_the_best_bleu(tmp_path):
    pytest.importorskip("accelerate")
    sacrebleu = pytest.importorskip("sacrebleu")
    example = runpy.run_path(str(ROOT / "examples" / "train_seq2seq.py"))
    try:
        trainer = example["build_trainer"](str(tmp_path))
    except OSError as error:
        pytest.skip(f"needs {example['MODEL']}: {error}")
    example["train"](trainer)

    history = {log["step"]: log for log in trainer.state.log_history if "eval_bleu" in log}
    assert len({log["eval_bleu"] for log in history.values()}) > 1
    best = max(history, key=lambda step: history[step]["eval_bleu"])
    assert trainer.state.best_model_checkpoint == str(tmp_path / f"checkpoint-{best}")

    trainer.args.batch_eval_metrics = True
    output = trainer.predict(trainer.eval_dataset)
    for key in ("bleu", "rougeL", "cider_d"):
        assert output.metrics[f"test_{key}"] == history[best][f"eval_{key}"]

    ids = output.predictions.clip(min=0)
    predictions = trainer.processing_class.batch_decode(ids, skip_special_tokens=True)
    references = [[[*group, None][i] for _, group in example["VALIDATION"]] for i in range(2)]
    assert trainer.state.best_metric == close(sacrebleu.corpus_bleu(predictions, references).score / 100)


def test_self_critical_training_raises_cider(capsys):
    pytest.importorskip("torch")
    runpy.run_path(str(ROOT / "examples" / "self_critical.py"), run_name="__main__")
    first, *_, last = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert last > first + 0.5

"""The COCO demo's published figures, through `evaluate.load`."""

import evaluate
import pytest

from tests.support import ROOT, rows, systems


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("bleu", {f"bleu_{n}": f"bleu_{n}" for n in range(1, 5)}),
        ("rouge", {"rougeL": "rouge_l"}),
        ("cider_d", {"cider_d": "cider_d"}),
    ],
)
def test_coco_demo(name, keys):
    outputs, references = systems("coco_demo_1000")
    published = {
        row["metric"]: row["score"] for row in rows("published_scores") if row["system"] == "fakecap"
    }
    module = evaluate.load(str(ROOT / "metrics" / name), "coco")
    # The demo's text is tokenised already, and was scored as it stands. One reference still ends in a full
    # stop, whose removal moves CIDEr in the fourth decimal.
    result = module.compute(
        predictions=outputs["only"], references=references, tokenizer="none", details=True
    )
    for key, published_key in keys.items():
        assert result[key] == pytest.approx(published[published_key], abs=1e-15)

"""The soft variant, with the real encoder."""

import json
import pickle

import numpy as np
import pytest

from refscore import RefscoreWarning
from refscore.neural.encoder import Encoder, load_encoder
from refscore.scorers.spice.soft import DEFAULT_ENCODER


def test_other_words_earn_credit(soft_scorer):
    predictions = ["A puppy is on a lawn.", "A dog is on the grass.", "A pilot is in a cockpit.", ""]
    near, same, far, empty = soft_scorer.score(predictions, ["A dog is on the grass."] * 4).scores
    assert same == pytest.approx(1, abs=1e-5)
    assert 1 >= same > near > 2 * far > empty == 0


def test_the_formula_of_the_card(soft_scorer):
    captions = ["a red bus", "a blue bus", "a bus"]
    embed = load_encoder(DEFAULT_ENCODER, device="cpu").embed_texts
    similarities = embed(["bus", "red bus"]) @ embed(["bus", "blue bus", "bus"]).T
    prediction, *references = embed(captions)
    caption = prediction @ sum(references) / np.linalg.norm(sum(references))
    tuples = 0.8 * similarities.max(axis=1).mean() + 0.2 * similarities.max(axis=0).mean()
    found = soft_scorer.score(captions[:1], [captions[1:]])
    assert found.score == pytest.approx(0.6 * tuples + 0.4 * caption, abs=1e-5)


def test_each_distinct_text_is_embedded_once(soft_scorer, monkeypatch):
    embedded, embed = [], Encoder.embed_texts

    def recording(self, texts, **options):
        embedded.extend(texts)
        return embed(self, texts, **options)

    monkeypatch.setattr(Encoder, "embed_texts", recording)
    soft_scorer.score(["a red bus", "a bus"], [["a bus", "a red bus"], ["a bus"]])
    assert sorted(embedded) == ["a bus", "a red bus", "bus", "red bus"]


def test_details_are_plain_data(soft_scorer):
    statistics = pickle.loads(pickle.dumps(soft_scorer.statistics(["a red bus"], ["a blue bus"])))
    result = json.loads(json.dumps(soft_scorer.result(statistics).to_dict(details=True)))
    similarity = {
        " ".join(m["tuple"]): m["similarity"] for m in result["spice_similarities"][0]["prediction"]
    }
    assert similarity["bus"] == pytest.approx(1, abs=1e-5)
    assert 0.5 < similarity["bus red"] < 0.95
    assert {"tuple": ["bus", "red"], "status": "extra"} in result["spice_tuples"][0]["prediction"]
    assert f"encoder:{DEFAULT_ENCODER}@" in result["spice_signature"]


def test_a_caption_without_tuples_is_compared_whole(soft_scorer):
    assert soft_scorer.score(["very quickly"], ["very quickly"]).score == pytest.approx(1, abs=1e-5)


def test_truncation_gets_a_warning(soft_scorer):
    with pytest.warns(RefscoreWarning, match="longer than the encoder can read"):
        soft_scorer.score(["A dog is on the grass. " * 60], ["A dog."])


def test_the_builtin_parser_gives_it_the_official_tuples(builtin_scorer, encoder):
    soft = builtin_scorer.with_options(variant="soft", parser="builtin")
    result = soft.score(["A puppy is sitting on a lawn."], ["A dog is on the grass."]).to_dict(details=True)
    assert ["puppy", "sit on", "lawn"] in [m["tuple"] for m in result["spice_similarities"][0]["prediction"]]
    assert 0.5 < result["spice"] < 1

"""Default repairs and refusals: each row is treated alike however the corpus reaches the scorer."""

import gc
import pickle
import unicodedata
import weakref

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

import refscore
from refscore.catalog import make_scorers
from refscore.core.driver import score_blocks
from refscore.text.batch import Batch
from refscore.text.repairs import repair
from tests.support import close, systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

TEXTS = [
    "A red tram waits at the stop.",
    "The tram isn't red.",
    "Die grüne Bahn fährt ab.",
    "一只小狗在草地上追球",
    "一只 黑狗 在 草地 上 追 球",
    "赤い電車が駅に止まっている",
    "แมวนอนหลับบนเตียง",
    "고양이가 창가에서 잔다",
    "ഒരു കുട്ടി പന്ത് കളിക്കുന്നു",
    "It was <s>$20</s> in Il-Ġimgħa.",
]
MARKS = [
    str,
    "<pad> {}</s><pad>".format,
    "<think>Hm.</think>{}<|im_end|>".format,
    "{0}<n>{0}".format,
    "assistant\n{}".format,
    "eng_Latn {}".format,
    lambda text: "▁" + text.replace(" ", " ▁"),
    lambda text: text.replace("tram", "tr@@ am"),
    lambda text: text.replace("'", " &apos;"),
    lambda text: unicodedata.normalize("NFD", text),
]
MARKED = st.builds(lambda text, mark: mark(text), st.sampled_from(TEXTS), st.sampled_from(MARKS))
ROWS = st.lists(
    st.tuples(MARKED, st.lists(MARKED | st.just(""), min_size=1, max_size=3)), min_size=2, max_size=6
)
SCORERS = {
    "bleu": refscore.BleuScorer,
    "chrf": refscore.ChrfScorer,
    "ter": refscore.TerScorer,
    "rouge": refscore.RougeScorer,
    "meteor": refscore.MeteorScorer,
    "cider_d": lambda **options: refscore.CiderDScorer(idf=[[text] for text in TEXTS], **options),
}


@pytest.mark.parametrize("name", SCORERS)
def test_a_row_has_the_same_statistics_alone_batched_streamed_and_merged(name):
    scorer = SCORERS[name]()

    @settings(max_examples=25, deadline=None, derandomize=True)
    @given(ROWS)
    def check(rows):
        batch = Batch.check(*zip(*rows, strict=True))
        whole = scorer.result(scorer.measure(batch))
        sent = [pickle.dumps(scorer.statistics([text], [group])) for text, group in rows]
        merged = scorer.result(refscore.Statistics.merge(map(pickle.loads, sent)))
        (streamed,) = score_blocks([scorer], lambda: ({"": block} for block in batch.blocks(2)))[""]
        others = Batch.check(batch.predictions[::-1], batch.reference_groups())
        (compared,) = score_blocks([scorer], lambda: [{"ours": batch, "theirs": others}])["ours"]
        for result in merged, streamed, compared:
            for key, column in whole.statistics.columns.items():
                np.testing.assert_allclose(result.statistics.columns[key], column, atol=1e-12)
        assert merged.signature == streamed.signature == whole.signature

    check()


@pytest.mark.parametrize("mark", MARKS[1:])
def test_one_marked_row_in_a_large_corpus_is_repaired(mark):
    texts = [f"Die grüne „tram“ {row} isn't late." for row in range(3000)]
    predictions = [*texts[:1777], mark(texts[1777]), *texts[1778:]]
    alone = repair(Batch.check([predictions[1777]], [texts[1777]])).batch.predictions
    assert (
        repair(Batch.check(predictions, texts)).batch.predictions[1777:1778] == alone != [predictions[1777]]
    )


def test_cider_counts_the_repaired_references_in_every_pass():
    predictions, references = TEXTS[:3] * 2, [[text, "A bus."] for text in TEXTS[:3]] + [[TEXTS[0]]] * 3
    marked = Batch.check(predictions, [[f"<s>{text}</s>" for text in group] + [""] for group in references])
    scorer = refscore.CiderDScorer()
    (streamed,) = score_blocks([scorer], lambda: ({"": block} for block in marked.blocks(2)))[""]
    fitted = refscore.CiderDScorer(idf=marked.reference_groups()).score(predictions, references)
    expected = scorer.score(predictions, references).scores
    assert streamed.scores == close(expected)
    assert fitted.scores == close(expected)


def test_raw_gives_the_official_number_and_says_nothing_of_marks():
    predictions = [mark(TEXTS[row % 3]) for row, mark in enumerate(MARKS)]
    references = [[TEXTS[row % 3] + "</s>", ""] for row in range(len(MARKS))]
    for scorer, official in (refscore.ChrfScorer, sacrebleu.CHRF), (refscore.TerScorer, sacrebleu.TER):
        result = scorer(raw=True).score(predictions, references)
        expected = official().corpus_score(predictions, list(zip(*references, strict=True))).score
        assert (100 * result.score, result.warnings) == (close(expected), [])
        assert "|raw:yes|" in result.signature


def test_raw_reaches_modules_suites_and_blends():
    rows = {"predictions": ["a red tram waits</s>", "a bus"], "references": ["a red tram waits", "a bus"]}
    module = refscore.load("bleu", raw=True)
    assert module.compute(**rows)["bleu"] < module.compute(**rows, raw=False)["bleu"] == 1
    assert all(scorer.raw for scorer in refscore.suite("wmt", raw=True))
    assert make_scorers("spider")[0].with_options(raw=True).raw
    with pytest.raises(refscore.RefscoreError, match="raw must be True or False"):
        refscore.BleuScorer(raw="no")


def test_a_repair_on_either_side_is_said_once_and_is_in_the_signature():
    scorer = refscore.BleuScorer(max_order=1)
    parts = scorer.statistics(["a"], [["a</s>", ""]]), scorer.statistics(["<think></think>b</s>"], ["b"])
    result = scorer.result(refscore.Statistics.merge(parts))
    assert [(each.kind, each.count) for each in result.warnings] == [
        ("special-tokens", 2),
        ("padding", 1),
        ("reasoning", 1),
    ]
    assert "(2 rows, first references[0])" in str(result.warnings[0])
    assert "|repaired:padding+reasoning+special-tokens|" in result.signature


@pytest.mark.parametrize(
    ("kind", "prediction", "references"),
    [
        ("saved-list", "a tram", "['a b', \"it's\"]"),
        ("saved-list", "a tram", "['a b'\n 'c d']"),
        ("saved-list", "a tram", "('a b', 'c')"),
        ("saved-list", "a tram", '["A red tram waits.", "A bus."]'),
        ("saved-list", "a tram", ["", "['a b', 'c d']"]),
        ("token-list", "Nonsense", ["A", " tram", " waits", " on", " the", " road"]),
        ("saved-list", "yes", '["yes", "yes", "no"]'),
        ("saved-list", "电车", '["红色电车在等", "电车"]'),
        ("token-list", "The red tram waits here.", ["One", "red", "tram", "waits"]),
        ("token-list", "Nonsense", ["A", "tram", "waits", "."]),
        ("token-list", "一只小狗在草地上追球", ["一只", "黑狗", "在", "草地", "上", "追球"]),
    ],
)
def test_references_that_mean_nothing_are_refused(kind, prediction, references):
    rows = ["a bus"] * 300 + [prediction], ["a bus"] * 300 + [references]
    with pytest.raises(refscore.RefscoreError, match=r"references\[300\].*raw=True") as raised:
        refscore.ChrfScorer().score(*rows)
    assert raised.value.kind == kind
    assert refscore.ChrfScorer(raw=True).score(*rows).score > 0


@pytest.mark.parametrize(
    ("prediction", "references"),
    [
        ("it is a red tram", ["tram"] * 6 + ["bus", "train", "red", "a"]),
        ("The car is red and white", ["red", "white", "pink", "maroon", "rose", "ruby", "brown", "tan"]),
        ("b", ["a", "b", "c", "d"]),
        ("cat, dog, bird", ["cat", "dog", "bird", "fish"]),
        ("cat\ndog\nbird", ["cat", "dog", "bird", "fish"]),
        ("猫、狗、鸟", ["猫", "狗", "鸟", "鱼"]),
        ("一只 小狗 在 草地 上", ["一只狗在跑", "小狗在草地上", "狗追球", "草地上的狗", "黑狗"]),
        ('["Paris", "Rome"]', '["Paris is a large city", "Rome"]'),
        ("```json\n[1, 2]\n```", '["Paris is a large city", "Rome"]'),
        ("Sorry, I cannot say.", '["Paris", "New York"]'),
        ("print(['a'])", "['a', 'b']"),
        ("No.", '{"city": "Paris"}'),
        ("Hello", '["Hello," he said, "goodbye"]'),
    ],
)
def test_real_answers_are_not_refused(prediction, references):
    batch = Batch.check([prediction], [references])
    assert repair(batch).batch is batch


def test_scorers_share_one_search_and_do_not_keep_the_batch():
    batch = Batch.check(["a</s>"], ["a"])
    assert refscore.BleuScorer().repaired(batch) is refscore.ChrfScorer().repaired(batch)
    alive = weakref.ref(batch)
    del batch
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("name", ["summeval_cnndm", "multi_summeval", "flickr8k_expert_zh"])
def test_real_data_is_left_as_it_is(name):
    outputs, references = systems(name)
    assert not any(repair(Batch.check(texts, references)).warnings for texts in outputs.values())

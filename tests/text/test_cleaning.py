"""Each repair gives the text that was meant, and leaves plain text alone."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import refscore
from refscore.text.cleaning.cleaner import REPAIRS, Cleaner
from tests.support import systems

TRAM = "A red tram waits."
DIRTY = [
    ("special-tokens", f"<pad> {TRAM}</s><pad><pad>", TRAM),
    ("special-tokens", f"</s><s>{TRAM}</s>", TRAM),
    ("special-tokens", f"[CLS] {TRAM} [SEP] [PAD]", TRAM),
    ("special-tokens", f"<start> {TRAM} <end>", TRAM),
    ("special-tokens", f"</s>eng_Latn {TRAM}</s>", TRAM),
    ("special-tokens", f"</s>en_XX {TRAM}</s>", TRAM),
    ("special-tokens", f"{TRAM}<｜end▁of▁sentence｜>", TRAM),
    ("special-tokens", f"<|im_start|>assistant\n{TRAM}<|im_end|>", TRAM),
    (
        "special-tokens",
        f"<|im_start|>user\nDescribe.<|im_end|>\n<|im_start|>assistant\n{TRAM}<|im_end|>",
        TRAM,
    ),
    ("special-tokens", f"{TRAM}<|im_end|>\n<|im_start|>user\nMore.<|im_start|>assistant\nNo.", TRAM),
    ("special-tokens", f"<|start_header_id|>assistant<|end_header_id|>\n\n{TRAM}<|eot_id|>", TRAM),
    ("special-tokens", f"<bos><start_of_turn>model\n{TRAM}<end_of_turn>\n<eos>", TRAM),
    ("special-tokens", f"<s>[INST] Describe. [/INST] {TRAM}</s>", TRAM),
    ("special-tokens", "<|user|>Describe.<|assistant|><|end|>", ""),
    ("special-tokens", f"Describe.<|im_end|>\n<|im_start|>assistant\n{TRAM}<|im_end|>", TRAM),
    ("special-tokens", f"Describe. [/INST] {TRAM}", TRAM),
    ("special-tokens", f"{TRAM}<|im_end|>\n<|endoftext|>Human: write code", TRAM),
    ("special-tokens", "<s> One . </s> <s> Two . </s>", "One . Two ."),
    ("special-tokens", f"USER: <image>\nDescribe. ASSISTANT: {TRAM}", TRAM),
    ("special-tokens", f"system\nBe brief.\nuser\nDescribe.\nassistant\n{TRAM}", TRAM),
    ("special-tokens", f"assistant\n\n{TRAM}", TRAM),
    ("special-tokens", f"startseq {TRAM} endseq", TRAM),
    ("llm", f"<|im_start|>user\nUse <answer></answer> tags.<|im_end|>\n<|im_start|>assistant\n{TRAM}", TRAM),
    ("llm", f"<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>{TRAM}<|END_RESPONSE|>", TRAM),
    ("llm", "<|start|>assistant<|channel|>analysis<|message|>Cut off", ""),
    ("special-tokens", "A red <unk> waits.", "A red waits."),
    ("reasoning", f"<think>\nHm.\n</think>\n\n{TRAM}", TRAM),
    ("reasoning", f"The template opened this.</think>{TRAM}", TRAM),
    ("reasoning", "<think>Cut off by the length lim", ""),
    ("reasoning", f"{TRAM}<thinking>Was that right?</thinking>", TRAM),
    ("reasoning", f"<think><answer>No</answer></think>So: <answer>\n{TRAM}\n</answer> Done.", TRAM),
    ("reasoning", f"<answer>{TRAM}", TRAM),
    ("reasoning", f"[THINK]Hm.[/THINK]{TRAM}", TRAM),
    ("llm", f"<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>{TRAM}<|return|>", TRAM),
    ("llm", f"<|im_start|>assistant\n<think>Hm.</think>```\n{TRAM}\n```<|im_end|>", TRAM),
    ("markdown", f"```text\n{TRAM}\n```", TRAM),
    ("markdown", f"```{TRAM}```", TRAM),
    ("markdown", f"## {TRAM}", TRAM),
    ("markdown", "A ***red*** **tram *waits*.**", TRAM),
    ("markdown", "A `red` [tram](https://example.org/tram) **waits**.", TRAM),
    ("markdown", "**Trams**\n- red\n- blue", "Trams\nred\nblue"),
    ("markdown", "# Trams\n\nTwo **tram**s wait.", "Trams\n\nTwo trams wait."),
    ("subwords", "A red tr@@ am wa@@ its.", TRAM),
    ("subwords", "A red tr ##am wait ##s.", TRAM),
    ("subwords", "▁A ▁red ▁tr am ▁waits .", TRAM),
    ("subwords", "▁Gr <0xC3> <0xBC> n", "Grün"),
    ("subwords", "A Ġred Ġtr am Ġwaits .", TRAM),
    ("subwords", "DieĠgrÃ¼neĠBahn", "Die grüne Bahn"),
    ("subwords", "A</w> red</w> tr am</w> waits .</w>", TRAM),
    (
        "moses",
        "It &apos;s a well @-@ known ( and old ) tram , isn &apos;t it ?",
        "It's a well-known (and old) tram, isn't it?",
    ),
    ("moses", "She said &quot; wait &quot; , and paid $ 3.50 .", 'She said "wait", and paid $3.50.'),
    ("moses", "L&apos; homme qu&apos; il voit", "L'homme qu'il voit"),
    ("moses", "Tom &amp; Ann do n't -LRB- yet -RRB- .", "Tom & Ann don't (yet)."),
    ("sentence-marks", "One.<n>Two.", "One.\nTwo."),
    ("sentence-marks", "one .<q>two .", "one .\ntwo ."),
    ("sentence-marks", "<t> One . </t> <t> Two . </t>", "One .\nTwo ."),
]
PLAIN = [
    "2 * 3 * 4 is < 25, and x_1 > x_2.",
    "- Who is there?",
    "f**k this s**t",
    "Ġanni mar id-dar",
    "an_AI wrote List<S>",
    "It`s the driver`s tram.",
    "Write to ann@example.org about #trams & C#.",
    "F*** this, he said of `` the plan '' in <b>bold</b>.",
    "Il-Ġermanja hija pajjiż kbir.",
    'The "red" tram [sic] costs .5 more.',
]


@pytest.mark.parametrize(("name", "dirty", "meant"), DIRTY)
def test_a_repair_gives_the_text_that_was_meant(name, dirty, meant):
    assert Cleaner(name)(dirty) == meant


@pytest.mark.parametrize(("name", "dirty", "meant"), [case for case in DIRTY if case[0] != "llm"])
def test_the_warning_names_the_repair_that_ends_it(name, dirty, meant):
    rows = ["A dog sleeps by the gate", dirty], ["A dog lies by a gate", "Something else"]
    with pytest.warns(refscore.RefscoreWarning, match=f"clean='{name}'"):
        refscore.BleuScorer().score(*rows)
    left = refscore.BleuScorer(clean=name).score(*rows).warnings
    assert [(warning.kind, warning.row) for warning in left] == ([] if meant else [("emptied", 1)])


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_is_left_alone(text):
    assert Cleaner(list(REPAIRS))(text) == text
    assert refscore.BleuScorer(max_order=1).score([text], ["Something else"]).warnings == []


def test_real_captions_are_left_alone():
    _, references = systems("coco_karpathy_test")
    texts = [group[0].strip() for group in references]
    assert list(map(Cleaner("llm,subwords,sentence-marks"), texts)) == texts


PIECES = [
    "<think>",
    "</think>",
    "<answer>",
    "</s>",
    "<|im_start|>",
    "user",
    "**",
    "```",
    "@@",
    "<n>",
    "Ġ",
    "▁",
]


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "é", "a", '"']), max_size=12).map("".join))
def test_cleaning_scores_as_the_cleaned_text_does(text):
    cleaner = Cleaner(list(REPAIRS))
    cleaned = refscore.BleuScorer(clean=list(REPAIRS), tokenizer="char").statistics([text], ["a é a"])
    by_hand = refscore.BleuScorer(tokenizer="char").statistics([cleaner(text)], ["a é a"])
    assert cleaned.sums() == by_hand.sums()


def test_the_signature_names_the_repairs_in_the_order_in_which_they_run():
    spellings = "llm", "Markdown, special_tokens, reasoning", ["markdown", "llm"]
    signatures = {refscore.RougeScorer(clean=each).score(["a"], ["a"]).signature for each in spellings}
    assert len(signatures) == 1
    assert "|clean:reasoning+special-tokens+markdown|" in signatures.pop()


def test_a_function_runs_after_the_named_repairs_and_travels_with_the_scorer():
    scorer = pickle.loads(pickle.dumps(refscore.BleuScorer(max_order=1, clean=[str.upper, "llm"])))
    assert scorer.score(["a tram<|im_end|>"], ["A TRAM"]).score == 1


def test_references_are_never_cleaned():
    with pytest.warns(refscore.RefscoreWarning, match=r"first references\[0\].*only predictions"):
        assert refscore.BleuScorer(max_order=1, clean="llm").score(["a</s>"], ["a</s>"]).score < 1


@pytest.mark.parametrize(
    ("clean", "message"),
    [
        ("markdwon", "Did you mean 'markdown'"),
        (True, "such as 'llm'"),
        (str.split, r"cleaned predictions\[0\]"),
    ],
)
def test_a_wrong_repair_is_refused(clean, message):
    with pytest.raises(refscore.RefscoreError, match=message):
        refscore.BleuScorer(clean=clean).score(["a"], ["a"])


def test_modules_rewards_and_comparisons_clean():
    dirty, meant = [f"<think>Hm.</think>{TRAM}"], [TRAM]
    assert refscore.load("bleu").compute(predictions=dirty, references=meant, clean="llm")["bleu"] == 1
    assert refscore.reward("rouge", clean="llm")(dirty, meant) == [1]
    found = refscore.compare({"a": dirty * 20, "b": meant * 20}, meant * 20, {"bleu": {"clean": "llm"}})
    assert found.estimates["a"]["bleu"].score == 1

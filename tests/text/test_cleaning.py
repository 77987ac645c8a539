"""Each repair gives the text that was meant, and leaves plain text alone."""

import dataclasses
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import refscore
from refscore.text.batch import Batch
from refscore.text.cleaning.chat import BARE_CONVERSATION
from refscore.text.cleaning.cleaner import REPAIRS, Cleaner
from refscore.text.repairs import repair
from tests.support import systems

pytestmark = pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")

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
    ("special-tokens", f"{TRAM}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nAnd more.", TRAM),
    ("special-tokens", f"eng_Latn {TRAM}", TRAM),
    ("special-tokens", "get_Item returns it.</s>", "get_Item returns it."),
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
    ("special-tokens", "A red <unk> waits.</s>", "A red <unk> waits."),
    ("special-tokens", "<s> It was <s>$20</s> before.</s>", "It was <s>$20</s> before."),
    ("special-tokens", "<s>yes</s>", "yes"),
    ("special-tokens", "<p>A tram</p></s>", "<p>A tram</p>"),
    ("special-tokens", "The <|im_end|> token ends it.<|im_end|>", "The <|im_end|> token ends it."),
    ("special-tokens", "<start> a red tram <end> a a a", "a red tram"),
    ("special-tokens", "a red tram <EOS> <PAD> <PAD>", "a red tram"),
    ("special-tokens", "a red tram <end>", "a red tram"),
    ("special-tokens", "<s>[INST] A? [/INST] No.</s><s>[INST] B? [/INST] Yes.</s>", "Yes."),
    ("special-tokens", f"<|startoftranscript|><|en|><|notimestamps|> {TRAM}<|endoftext|>", TRAM),
    ("special-tokens", f"<|start_of_role|>assistant<|end_of_role|>{TRAM}<|end_of_text|>", TRAM),
    ("special-tokens", f"<|im_start|>assistant<|im_sep|>{TRAM}<|im_end|>", TRAM),
    ("special-tokens", f"<|im_assistant|>assistant<|im_middle|>{TRAM}<|im_end|>", TRAM),
    ("special-tokens", f"<BOS_TOKEN><|USER_TOKEN|>Hi<|CHATBOT_TOKEN|>{TRAM}<|END_OF_TURN_TOKEN|>", TRAM),
    ("special-tokens", f"[gMASK]<sop><|user|>Hi<|assistant|>{TRAM}<|user|>", TRAM),
    ("special-tokens", f"[|assistant|]{TRAM}[|endofturn|]", TRAM),
    ("special-tokens", f"<｜User｜>Hi<｜Assistant｜>{TRAM}<｜end▁of▁sentence｜>", TRAM),
    ("special-tokens", f"<pad><extra_id_0> {TRAM}</s>", TRAM),
    ("special-tokens", f"</s>__en__ {TRAM}</s>", TRAM),
    ("special-tokens", f"User: Describe.\nAssistant: {TRAM}", TRAM),
    ("reasoning", f"<reasoning>Hm.</reasoning>\n<answer>{TRAM}</answer>", TRAM),
    ("reasoning", f"Let me see. <answer>{TRAM}</answer>", TRAM),
    ("reasoning", f"so it is a tram </think> {TRAM}", TRAM),
    ("preamble", f'Sure! Here is the caption: "{TRAM}"', TRAM),
    ("preamble", f"Here's a short description of the image:\n\n{TRAM}", TRAM),
    ("preamble", f"Translation: {TRAM}\n\nLet me know if you need anything else!", TRAM),
    ("preamble", f"{TRAM} I hope this helps!", TRAM),
    ("preamble", "好的，以下是翻译：电车在等。", "电车在等。"),
    ("llm", f"Certainly! Here it is:\n\n**{TRAM}**", TRAM),
    ("markdown", "```python\n# Square it\nx = a*b*c\n```", "# Square it\nx = a*b*c"),
    ("subwords", "Die Ġgr Ã¼ ne ĠBahn Ġw art et .", "Die grüne Bahn wartet."),
    ("subwords", "▁ 今天 早上 下雨", "今天早上下雨"),
    ("subwords", "A red tr￭ am waits ￭.", TRAM),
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
    "The price was <s>$20</s> and is now $10.",
    "<s>$20</s>",
    "<s>Monday</s> Tuesday",
    "It was <s>cheap</s>",
    "<s>Monday</s> <s>Tuesday</s> Friday",
    "if a<s>b",
    "<p><s>Old</s></p>",
    "Compute 2**10 and 3**4, or (a+b)**2 and x**y.",
    "Call f(**a, **b) on src/**/lib/**/*.py and *.txt",
    "Define __init__ and __repr__ in __main__.",
    "Il-Ġimgħa Ġanni mar id-dar kmieni.",
    "Marija, Ġanni u Ġwann marru",
    "San Ġwann",
    "Ġanni Ġorġ Ġużeppi",
    "IL-ĠIMGĦA",
    "@@ -1,2 +1,2 @@ def f():\n- old\n+ new",
    "Dear @@name@@ and all",
    "#define JOIN(a, b) a ##b",
    "the ##th anniversary costs ## million",
    "Sales ▁▂▃▅▇ rose",
    "SentencePiece writes the word as ▁tram in its output.",
    "List<T> of Vec<Answer>, Option<Image> or Box<Thinking>",
    "std::array<n> x; head -n <n> file; repeat <n> times",
    "He said.<q>Wait</q>",
    "<w>A</w> <w>tram</w>",
    "<qa><question>Why?</question><answer>So.</answer></qa>",
    "<result><reasoning>It is red.</reasoning></result>",
    "<range><start>1</start><end>2</end></range>",
    "Usage: seq <start> <end>",
    "docker pull <image>",
    "BERT adds [CLS] and [SEP] tokens, and hides a word with [MASK].",
    "Put it between <think> and </think> tags.",
    "The <|im_end|> token ends a turn.",
    "let a = [|1|] <|> b",
    "A red <unk> waits by a [UNK].",
    "## killed in tram crash",
    "# Trams# Buses",
    "Sure, I will come.",
    "Here is the problem: no tram runs.",
    "Let me know if the tram runs.",
]


@pytest.mark.parametrize(("name", "dirty", "meant"), DIRTY)
def test_a_repair_gives_the_text_that_was_meant(name, dirty, meant):
    assert Cleaner(name)(dirty) == meant


def by_default(prediction, reference):
    scored = refscore.BleuScorer().repaired(Batch.check([prediction], [reference]))
    return scored.predictions[0], scored.references[0]


@pytest.mark.parametrize(("name", "dirty", "meant"), [case for case in DIRTY if case[0] != "llm"])
def test_marks_are_repaired_by_default_and_what_a_reader_sees_is_warned_of(name, dirty, meant):
    rows = ["A dog sleeps by the gate", dirty], ["A dog lies by a gate", "Something else"]
    result = refscore.BleuScorer().score(*rows)
    assert (name, 1, 1) in [(warning.kind, warning.count, warning.row) for warning in result.warnings]
    if name in ("markdown", "preamble"):
        assert by_default(dirty, TRAM)[0] == dirty
        assert name not in [each.kind for each in refscore.BleuScorer(clean="llm").score(*rows).warnings]
    else:
        assert by_default(dirty, TRAM)[0] == meant
        assert f"|repaired:{name}|" in result.signature
        if name != "moses" and not BARE_CONVERSATION.match(dirty):
            assert by_default(TRAM, dirty)[1] == meant


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_is_left_alone(text):
    assert Cleaner("llm,subwords,sentence-marks")(text) == text
    assert by_default(text, "Something else") == (text, "Something else")
    assert by_default("Something else", text) == ("Something else", text)
    assert refscore.BleuScorer(max_order=1).score([text], ["Something else"]).warnings == []


@pytest.mark.parametrize(
    "text",
    [
        "## Trams\nThey wait.",
        "Thanks. Let me know if you need more.",
        "User: Hi\nAssistant: Hello",
        "A &amp; B",
    ],
)
def test_what_the_references_have_too_is_text(text):
    assert by_default(text, text) == (text, text)
    if not text.startswith("User"):
        result = refscore.BleuScorer(max_order=1, clean="llm").score([text], [text])
        assert (result.score, result.warnings) == (1, [])


def test_moses_spaces_stay_where_the_references_have_them():
    assert by_default("it &apos;s a tram .", "it 's a bus .")[0] == "it 's a tram ."


@pytest.mark.parametrize("piece", ["<s>", "<think>", "</a>", "**a", "Ġ", " ", "\n", ".", "user\n", "<pad> "])
def test_long_repetitive_text_is_cleaned_in_linear_time(piece):
    assert len(Cleaner(list(REPAIRS))(piece * (50_000 // len(piece)) + "<n>x")) <= 50_004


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
    cleaned = refscore.BleuScorer(clean=list(REPAIRS), tokenizer="char", raw=True).statistics(
        [text], ["a é a"]
    )
    by_hand = refscore.BleuScorer(tokenizer="char", raw=True).statistics([cleaner(text)], ["a é a"])
    assert cleaned.sums() == by_hand.sums()


def test_the_signature_names_the_repairs_in_the_order_in_which_they_run():
    spellings = "llm", "Markdown, special_tokens, preamble, reasoning", ["markdown", "llm"]
    signatures = {refscore.RougeScorer(clean=each).score(["a"], ["a"]).signature for each in spellings}
    assert len(signatures) == 1
    assert "|clean:reasoning+special-tokens+markdown+preamble|" in signatures.pop()


def test_a_function_runs_after_the_named_repairs_and_travels_with_the_scorer():
    scorer = pickle.loads(pickle.dumps(refscore.BleuScorer(max_order=1, clean=[str.upper, "llm"])))
    assert scorer.score(["a tram<|im_end|>"], ["A TRAM"]).score == 1


def test_clean_leaves_references_alone():
    assert refscore.BleuScorer(max_order=1, clean="llm").score(["a"], ["**a**"]).score < 1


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


def test_a_cleaning_function_need_not_be_hashable():
    @dataclasses.dataclass
    class Without:
        prefix: str

        def __call__(self, text):
            return text.removeprefix(self.prefix)

    batch = Batch.check(["Answer: a cat"], [["a cat"]])
    assert repair(batch, Cleaner(Without("Answer: "))).batch.predictions == ["a cat"]

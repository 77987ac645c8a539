"""The PTB tokenizer against the Java one in pycocoevalcap, and its fast path against its plain one."""

import random
import re
import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from refscore.text.tokenizers.ptb import words
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer
from tests.support import java_ptb, rows, systems

PTB = PtbTokenizer()

# A line that cannot change the one before it: no capital, no digit, and it spoils any open tag.
NEUTRAL_LINE = "x '\"|"

LISTED_WORDS = sorted(
    {*words.SPECIAL_WORDS, *words.SENTENCE_OPENERS, *words.APOSTROPHE_WORDS, *words.US_PREFIXES}
    | set(words.FILE_EXTENSIONS)
)

# Texts are strung together from one of these sets of pieces, so that rules which compete meet often.
PIECES = {
    "numbers": "1|11|111|1111|-| | |.|(|)|+|/|\\/|⁄|\xa0|١|,|:|a|½|²|⁻|₂|\xad|\u066b",
    "tags": "<|>|<a|</a|<!|<?| | |b|=|\"|'|/|-|.|\t|A.|@|\xa0| b='c d'",
    "apostrophes": "a|A|o|d|n|t|s|y|l|e|'|'|’|`|‘|.|-|é|1| |&apos;|\xad|n't|'ll|90|em|is|ol|c|\u2003",
    "addresses": "www.|http://|a|com|.com|.|/|-|@|%|A|1|{|}|>|<|,| |\xa0|\u2003|\u202f|de|!|😀|:|'|&lt;",
    "compounds": "a|A|dog|.|.|-|,|1|U.S.|non-|U.S|é|_|/|\\|\xad|;| |txt|&eacute;|\u0301|\u2010|、|\"|'s|\x1f",
    "emoticons": "(|)|^|_|-|x|'|:|;|=|>|<|o|D|.|`| |3|*|[|{",
    "abbreviations": "etc.|Inc.|pty.|No.|Mr.|A.|U.S.|a.m.| | |The|5|a|-|,|.|<b>|\xa0|'s|<!a>|\n|\u200b|\"",
    "companies": "A|B|&|&amp;|&AMP;|+|$|.|,|-|s|S&P|-500|Ls|#|C|1|&lt;|@|;|&#39;|&nbsp;|&mdash;|&quot;",
    "punctuation": ".|.| | |\xa0|5|…|a|!|?|-|--|—|“|”|‘|’|„|«|*|\\*|#|_|€|£|¢|中|。|한|\0|\r|\u2028|\u3000",
}
PIECE_SETS = {name: pieces.split("|") for name, pieces in PIECES.items()}
PIECE_SETS["everything"] = [*string.printable, *"|".join(PIECES.values()).split("|"), *LISTED_WORDS]


def next_line(text):
    """A capitalised text that ends in an initial is read as it is among other capitalised texts."""
    ends_in_initial = re.search(r" [A-Za-z]\. *$", " ".join(text.splitlines()))
    return f"A {NEUTRAL_LINE}" if text[:1].isupper() and ends_in_initial else NEUTRAL_LINE


def differences(texts):
    """Return the texts on which either path differs from the jar, given each alone, with the answers."""
    answers = [line for line, _ in java_ptb([[text, next_line(text)] for text in texts])]
    plain = [" ".join(PTB.split(text)) for text in texts]
    fast = map(" ".join, encoded(texts))
    return [row for row in zip(texts, answers, plain, fast, strict=True) if not row[1] == row[2] == row[3]]


def encoded(texts):
    tokens = PTB.encode(texts)
    return [tokens.words(text) for text in range(len(texts))]


def distinct_texts(name, targets):
    texts = []
    for row in rows(name):
        texts.append(row.get("source", ""))
        if targets:
            texts += [*row["references"], row.get("prediction", ""), *row.get("predictions", {}).values()]
    return list(dict.fromkeys(texts))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", ""),
        ("A man's dog can't swim, cannot run.", "a man 's dog ca n't swim can not run"),
        ('A "STOP" sign (red) -- on Main St.', "a stop sign -lrb- red -rrb- on main st."),
        ("1 1/2 cups at $3.50, or 5% off", "1\xa01/2 cups at $ 3.50 or 5 % off"),
        ("**Scene:** a t-shirt 😀, black/white…", "** scene ** a t-shirt black/white"),
        ("Plan B. The No. 5 bus. No. Plan C. fails", "plan b the no. 5 bus no plan c. fails"),
        ("See https://example.org/a?b=1.", "see https://example.org/a?b=1"),
        ("Größe: 한국어 文字。", "größe 한국어 文字 。"),
    ],
)
def test_examples(text, tokens):
    assert " ".join(PTB.split(text)) == tokens


@pytest.mark.parametrize("line_break", ["\r\n", *"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"])
def test_a_line_break_is_white_space(line_break):
    assert PTB.split(f"http://a.org/bc{line_break}Dog") == ["http://a.org/bc", "dog"]


@pytest.mark.parametrize(
    ("names", "targets"),
    [
        (["coco_demo_1000", "coco_karpathy_test", "flickr8k_expert"], True),
        (["summeval_cnndm", "multi_summeval", "ntrex_en-ko"], True),
        (["wmt23_en-de", "wmt23_en-zh", "wmt23_en-ja", "ted_mqm_en-de"], False),
    ],
    ids=["captions", "summaries and news", "translation sources"],
)
def test_real_text_equals_the_jar_on_both_paths(names, targets):
    texts = [text for name in names for text in distinct_texts(name, targets)]
    assert differences(texts) == []


@pytest.mark.parametrize("name", ["coco_demo_1000", "coco_karpathy_test", "flickr8k_expert"])
def test_captions_equal_the_jar_in_the_order_of_a_coco_evaluation(name):
    outputs, references = systems(name)
    columns = [*outputs.values(), [text for group in references for text in group]]
    assert [list(map(" ".join, encoded(column))) for column in columns] == java_ptb(columns)


def test_generated_text_equals_the_jar():
    generator = random.Random(0)
    texts = [
        "".join(generator.choices(pieces, k=generator.randint(2, 10)))
        for pieces in PIECE_SETS.values()
        for _ in range(3000)
    ]
    assert differences(texts) == []


def test_listed_words_equal_the_jar_in_every_letter_case():
    frames = ["{}", "{}.", "{}. 5", "{}.a", "{}. The end", "B. {} end", "1.{}", "{}-U.S", '"{}."', "{}'s"]
    cases = [str.lower, str.upper, str.capitalize, lambda word: word.capitalize().swapcase()]
    texts = [frame.format(case(word)) for word in LISTED_WORDS for case in cases for frame in frames]
    assert differences(texts) == []


def test_the_jar_lets_the_next_line_change_a_text_and_we_do_not():
    texts = ["plan B.", "A sign saying no.", "2 dogs"]
    assert java_ptb([texts]) == [["plan b", "a sign saying no.", "2 dogs"]]
    assert encoded(texts) == [["plan", "b."], ["a", "sign", "saying", "no"], ["2", "dogs"]]


def texts_of(pieces):
    return st.lists(st.lists(st.sampled_from(pieces), max_size=12).map("".join), min_size=1, max_size=5)


@settings(max_examples=400)
@given(st.sampled_from(list(PIECE_SETS.values())).flatmap(texts_of) | st.lists(st.text(), min_size=1))
@example(["1 1/2", "(555) 555-5555", ". . .5", "<a b>", "'90\u202fs", "rock 'n\u2003roll", "a\xa0b.com"])
def test_fast_path_equals_plain_path(texts):
    assert encoded(texts) == [PTB.split(text) for text in texts]


def test_few_captions_need_the_plain_path():
    texts = distinct_texts("coco_karpathy_test", targets=True)
    chunks = list({chunk for text in texts for chunk in text.split()})
    undecided = {
        chunk for chunk, piece in zip(chunks, PTB.split_chunks(chunks), strict=True) if piece is None
    }
    assert sum(not undecided.isdisjoint(text.split()) for text in texts) < len(texts) / 200


def test_text_on_which_rules_read_far_and_fail_equals_the_jar():
    units = ["a,", "%.", "a%", "www.%", "<!a", "A. <!a ", "1.1a", "中，", "a@."]
    ends = ["", "-b", "@b", ".com", "> x", ".txt", " %.com a,b-c"]
    assert differences([unit * 50 + end for unit in units for end in ends]) == []

"""The tokenizers against sacreBLEU's and rouge-score's, and each fast path against its plain one."""

import unicodedata
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.tokenize import tokenize as rouge_score_tokenize
from sacrebleu import BLEU

from refscore import RefscoreWarning
from refscore.text.tokenizers.registry import choose_tokenizer
from refscore.text.tokenizers.wrappers import Lowercased, WordsOnly
from refscore.text.tokens import Tokens
from tests.strategies import WHITE_SPACE, awkward_texts
from tests.support import rows


def named(name):
    return choose_tokenizer(name, None, "13a")


def encoded(tokenizer, texts):
    tokens = tokenizer.encode(texts)
    assert len(set(tokens.vocabulary)) == len(tokens.vocabulary)
    return [tokens.words(i) for i in range(len(tokens))]


def by_sacrebleu(name, texts):
    tokenizer = BLEU(tokenize=name).tokenizer
    return [tokenizer(text.rstrip()).split() for text in texts]


@settings(max_examples=200)
@given(st.lists(awkward_texts, max_size=6))
@pytest.mark.parametrize("name", ["13a", "intl", "zh", "char", "none"])
def test_both_paths_equal_sacrebleu(name, texts):
    expected = by_sacrebleu(name, texts)
    assert [named(name).split(text) for text in texts] == expected
    assert encoded(named(name), texts) == expected


@pytest.mark.parametrize("name", ["13a", "zh"])
def test_every_short_run_of_punctuation_equals_sacrebleu(name):
    texts = ["".join(characters) for size in range(7) for characters in product("a5.-! ", repeat=size)]
    assert encoded(named(name), texts) == by_sacrebleu(name, texts)


@pytest.mark.parametrize("text", ["a-\nb", "a-<skipped>\nb", "a<skipped>\nb", "a-\n", "\na-", "a-\x1e\nb"])
def test_hyphens_at_line_ends_equal_sacrebleu(text):
    assert encoded(named("13a"), ["c-", text]) == by_sacrebleu("13a", ["c-", text])


@pytest.mark.parametrize("name", ["13a", "intl", "zh"])
def test_every_character_is_treated_as_in_sacrebleu(name):
    codes = [*range(0xD800), *range(0xE000, 0x10000), *range(0x10000, 0x30000, 97)]
    texts = ["a".join(map(chr, codes[i : i + 50])) for i in range(0, len(codes), 50)]
    assert encoded(named(name), texts) == by_sacrebleu(name, texts)


@pytest.mark.parametrize(("name", "data"), [("ja-mecab", "wmt23_en-ja"), ("ko-mecab", "ntrex_en-ko")])
def test_mecab_equals_sacrebleu(name, data):
    texts = [row["references"][0] for row in rows(data)] + ["", " ", "a\nb"]
    assert encoded(named(name), texts) == by_sacrebleu(name, texts)
    assert named(name).name == BLEU(tokenize=name).tokenizer_signature


@pytest.mark.parametrize("name", ["ja-mecab", "ko-mecab", "ko-kiwi"])
def test_text_after_a_nul_is_kept(name):
    assert "dog" in named(name).split("cat\0 dog")


def test_kiwi_gives_kiwis_morphemes():
    from kiwipiepy import Kiwi

    text = "나는 이 영화를 정말 좋아했다."
    expected = [token.form for token in Kiwi().tokenize(text)]
    assert "영화" in expected
    assert encoded(named("ko-kiwi"), [text, "", text]) == [expected, [], expected]
    assert named("ko-kiwi").split(" ".join([text] * 300)).count("영화") == 300


@given(st.lists(awkward_texts, max_size=6))
def test_ascii_equals_rouge_score(texts):
    assert encoded(named("ascii"), texts) == [rouge_score_tokenize(text, None) for text in texts]


@given(st.text(st.characters(max_codepoint=127)))
def test_unicode_equals_rouge_score_on_ascii(text):
    assert encoded(named("unicode"), [text, f"{text}—"]) == [rouge_score_tokenize(text, None)] * 2


@settings(max_examples=200)
@given(st.lists(awkward_texts, max_size=6))
@pytest.mark.parametrize("tokenizer", [named("unicode"), Lowercased(named("13a")), WordsOnly(named("zh"))])
def test_fast_path_equals_plain_path(tokenizer, texts):
    assert encoded(tokenizer, texts) == [tokenizer.split(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("किताबें पढ़ो।", ["किताबें", "पढ़ो"]),
        ("Straße, naïve İzmir!", ["straße", "naïve", "izmir"]),
        (unicodedata.normalize("NFD", "Việt 한글"), ["việt", "한글"]),
        ("東京でGPUを2台、コーヒー", ["東", "京", "で", "gpu", "を", "2", "台", "コ", "ー", "ヒ", "ー"]),
        ("Sil\xadbe می\u200cخواهم", ["silbe", "میخواهم"]),
        ("❤️ … —", []),
    ],
)
def test_unicode_keeps_every_script(text, words):
    assert named("unicode").split(text) == words


def test_splitting_is_that_of_str_split():
    texts = [f"a{chr(code)}b" for code in range(0x3100)] + ["".join(WHITE_SPACE), ""]
    assert encoded(named("none"), texts) == [text.split() for text in texts]


def test_a_vocabulary_larger_than_the_first_table():
    words = [f"{i:x}" for i in range(60_000)]
    assert Tokens.from_spaced([" ".join(words)]).vocabulary == words


def test_long_words_with_one_hash_stay_apart():
    # Thue-Morse strings collide under every polynomial hash modulo 2**64.
    word = "".join("ab"[i.bit_count() % 2] for i in range(2048))
    other = word.translate(str.maketrans("ab", "ba"))
    assert Tokens.from_spaced([word, other]).vocabulary == [word, other]


@pytest.mark.parametrize(
    ("lang", "name"),
    [
        ("zh-CN", "zh"),
        ("jpn_Jpan", "ja-mecab"),
        ("KO", "ko-mecab"),
        ("th", "char"),
        ("de-DE", "13a"),
        ("zh-Hant-TW", "zh"),
    ],
)
def test_lang_picks_the_usual_tokenizer(lang, name):
    assert choose_tokenizer(None, lang, "13a").name.startswith(name)
    assert choose_tokenizer("intl", lang, "13a").name == "intl"


@pytest.mark.parametrize(
    ("lang", "hint"),
    [
        ("korean", "language code"),
        ("jp", "'ja'"),
        ("en-ko", "pair.*'ko'"),
        ("zh-de", "pair"),
        ("en-de", "pair.*'de'"),
        ("EN-FR", "pair.*'fr'"),
        ("de_DE-fr_XX", "pair.*'fr'"),
        ("eng_Latn-deu_Latn", "pair.*'deu'"),
        ("", "language code"),
    ],
)
def test_a_wrong_lang_is_refused(lang, hint):
    with pytest.raises(ValueError, match=hint):
        choose_tokenizer(None, lang, "13a")


def test_a_function_may_return_tokens_ids_or_characters():
    assert encoded(named(lambda text: [text, ""]), ["a b"]) == [["a b", ""]]
    assert named(lambda text: map(ord, text)).split("ab") == ["97", "98"]
    assert encoded(named(str.upper), ["ab"]) == [["A", "B"]]
    with pytest.warns(RefscoreWarning, match="each character"):
        named(str.upper).encode(["a b"])
    assert named(lambda text: text.split()).name != named(lambda text: text.lower().split()).name
    with pytest.raises(TypeError, match=r"tokenizer\.tokenize"):
        named(lambda text: {"input_ids": [1]}).split("ab")


@pytest.mark.parametrize(
    "lang", ["ja_XX", "en_XX", "en-GB", "en-ca", "pt-br", "es-AR", "de_DE", "zh-Hant-TW"]
)
def test_a_language_with_its_region_is_no_pair(lang):
    assert choose_tokenizer(None, lang, "13a").name == choose_tokenizer(None, lang[:2], "13a").name

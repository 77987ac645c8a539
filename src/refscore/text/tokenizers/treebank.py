"""Penn Treebank words as `word_tokenize` in NLTK 3.10 gives them, which is what its METEOR is fed.

Only quotation marks and a sentence's last full stop depend on their surroundings. `_settle_context` deals
with those, after which each chunk between spaces can be split alone.
"""

import re

from refscore.text.lexicon.english_words import ABBREVIATIONS
from refscore.text.sentences import split_sentences
from refscore.text.tokenizers.base import ChunkTokenizer

# NLTK wants a plain space before an opening quote: after a line break within a sentence, it is a closing one.
_OPENING_QUOTE = re.compile(r"""(?<=[ (\[{<«“‘„`])(?:"|'')""")
_QUOTE_BEFORE_SPACE = re.compile(r"(?<=[^'])' ")
_AFTER_LAST_STOP = "])}>\"'»”’ "

# Each rule sees the spaces that earlier ones put in, so their order matters.
_CHUNK_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[«“‘„]|``?", r" \g<0> "),
        # A quote that opens a word, unless the word is a clitic such as 's.
        (r"(?i)(?<!\w)'(?=\w)(?!(?:re|ve|ll|[mtsdn])\b)", "' "),
        # 1,000 and 10:30 stay whole. NLTK uses up the next character, so ",,a" gives "," and ",a".
        (r"([:,])(\D|$)", r" \1 \2"),
        (r"\.\.+|[;@#$%&?!\u2012-\u2015]", r" \g<0> "),
        (_QUOTE_BEFORE_SPACE.pattern, " ' "),
        (r"[*()\[\]{}<>»”’]|--", r" \g<0> "),
        (r"''|\"", " '' "),
        (r"(?<=[^' ])'[sSmMdD]?(?= |$)", r" \g<0>"),
        (r"(?<=[^' ])(?:'ll|'LL|'re|'RE|'ve|'VE|n't|N'T)(?= |$)", r" \g<0>"),
    )
]
# Words that the Treebank writes as two, such as "gon na".
_FUSED_WORD = re.compile(
    r"(?i)\b(can(?=not)|d(?='ye)|gim(?=me)|lem(?=me)|gon(?=na)|got(?=ta)|more(?='n)|wan(?=na(?: |$)))"
    r"(not|'ye|me|na|ta|'n)\b"
)
_PLAIN_FUSED_WORDS = frozenset({"cannot", "gimme", "lemme", "gonna", "gotta", "wanna"})

_DEPENDS_ON_CONTEXT = re.compile(
    r"""
    "|''                                    # may open or close a quotation
    | ^[^']*'.*'$                           # in "'Tom's'", only a following space frees the 's
    | \.(?:$|[!?;:*@'(){}\[\]>‘’“”«»])      # may be a sentence's last full stop
    | ^[')\]}‘’“”«»]+(?:$|--)               # may belong to the sentence before
    """,
    re.VERBOSE,
)


class TreebankTokenizer(ChunkTokenizer):
    """Equals `nltk.word_tokenize` wherever `split_sentences` agrees with NLTK on the sentences. Keeps case.

    >>> TreebankTokenizer().split('Mr. Li can\\'t say "no". He left.')
    ['Mr.', 'Li', 'ca', "n't", 'say', '``', 'no', "''", '.', 'He', 'left', '.']
    """

    name = "nltk"

    def split(self, text: str) -> list[str]:
        chunks = " ".join(map(_settle_context, split_sentences(text, all_scripts=False))).split()
        tokens = {chunk: _split_chunk(chunk) for chunk in set(chunks)}
        return " ".join(map(tokens.__getitem__, chunks)).split()

    def split_chunks(self, chunks: list[str]) -> list[str | None]:
        # Most chunks are plain words, and a call for each would double the time.
        return [
            chunk if chunk.isalnum() and chunk.lower() not in _PLAIN_FUSED_WORDS else _split_alone(chunk)
            for chunk in chunks
        ]


def _settle_context(sentence: str) -> str:
    """Spell opening quotes as ``, and put spaces round the last full stop and quotes that end a word."""
    if sentence[0] == '"':
        sentence = "`` " + sentence[1:]
    sentence = _OPENING_QUOTE.sub(" `` ", sentence)
    body = sentence.rstrip().rstrip(_AFTER_LAST_STOP)
    if body.endswith(".") and not body.endswith(".."):
        sentence = f"{body[:-1]} . {sentence[len(body) :]}"
    return _QUOTE_BEFORE_SPACE.sub(" ' ", sentence)


def _split_chunk(chunk: str) -> str:
    """Return a chunk's tokens, joined by spaces."""
    if chunk == "." or (chunk.isalnum() and chunk.lower() not in _PLAIN_FUSED_WORDS):
        return chunk
    if chunk[-1] == "," and chunk[:-1].isalnum():
        return _split_chunk(chunk[:-1]) + " ,"
    for pattern, replacement in _CHUNK_RULES:
        chunk = pattern.sub(replacement, chunk)
    return " ".join(_FUSED_WORD.sub(r" \1 \2 ", chunk).split())


def _split_alone(chunk: str) -> str | None:
    """Return a chunk's tokens if they are the same in every text, or else None."""
    if chunk == ".":
        return chunk
    word = chunk[:-1]
    if chunk[-1] == "." and len(word) > 1 and word.isalpha() and word.lower() not in ABBREVIATIONS:
        return _split_chunk(word) + " ."  # an ordinary word's full stop always ends a sentence
    return None if _DEPENDS_ON_CONTEXT.search(chunk) else _split_chunk(chunk)

"""What translation and summarisation pipelines leave in their output: Moses' escapes and sentence marks."""

import html
import re
from collections.abc import Sequence

_ESCAPE = r"&(?:amp|quot|apos|lt|gt|#\d{2,3}|#x27);"
_SPLIT_INSIDE_WORD = r"@[-,.]@"
_BRACKETS = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))

#: Each pattern starts with one fixed character, which is how a corpus is searched for it quickly.
MOSES = (_ESCAPE, _SPLIT_INSIDE_WORD)
SENTENCE_MARKS = (r"<(?:n|q|/?t|S_SEP)>", r"\[X_SEP\]")

# In "array<n> x" and "repeat <n> times" the tag ends no sentence.
_ENDS_A_SENTENCE = r"""[.!?。！？"”'’)] ?<[nq]>|\w<[nq]>\w|\A\s*<t>(?s:.*)</t>\s*\Z|<S_SEP>|\[X_SEP\]"""
_NEEDLESS_SPACE = (
    r"(?i) (?=[.,!?;:%)\]}…”](?!\w))|(?<=[(\[{$£¿¡“„]) "
    r"|(?<=\w) (?=(?:['’](?:s|t|m|d|re|ve|ll)|n['’]t)\b)"
    # French and Italian elision.
    r"|(?<=\b[cdjlmnst]['’]) |(?<=qu['’]) |(?<=ll['’]) "
)
_TOKENIZED = r" (?:[.,]|'s|n't)(?!\S)"


def with_line_breaks(text: str) -> str:
    """Turn sentence marks into the line breaks at which rougeLsum splits."""
    if not re.search(_ENDS_A_SENTENCE, text) or re.search("</[nq]>", text):
        return text
    return re.sub(rf" ?(?:(?:{'|'.join(SENTENCE_MARKS)})\s*)+", "\n", text).strip()


def unescaped_like(prediction: str, references: Sequence[str]) -> str:
    """Undo Moses' escapes if only the prediction has them. Detokenise it too if the references are raw."""
    # Moses puts a space between a Chinese character and an escape, and leaves no HTML tag whole.
    escapes = f"(?<![\u2e80-\uffef])(?:{'|'.join(MOSES)})"
    if not re.search(escapes, prediction) or re.search(r"</\w+>", prediction):
        return prediction
    if any(re.search(escapes, text) for text in references):
        return prediction
    is_tokenized = any(re.search(_TOKENIZED, text) for text in references)
    return _unescaped(prediction) if is_tokenized else detokenized(prediction)


def detokenized(text: str) -> str:
    """Undo Moses' escapes, and put punctuation and contractions back on their words."""
    text = re.sub("(?i)-([LR][RSC]B)-", lambda name: _BRACKETS[name[1].upper()], _unescaped(text))
    pieces = re.sub(_NEEDLESS_SPACE, "", text).split('"')
    # Every second piece stands between quotation marks.
    pieces[1:-1:2] = [piece.strip(" ") for piece in pieces[1:-1:2]]
    return '"'.join(pieces)


def _unescaped(text: str) -> str:
    text = re.sub(_ESCAPE, lambda escape: html.unescape(escape[0]), text)
    return re.sub(rf" ?({_SPLIT_INSIDE_WORD}) ?", lambda mark: mark[1][1], text)

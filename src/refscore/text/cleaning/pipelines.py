"""What translation and summarisation pipelines leave in their output when a last step is forgotten."""

import html
import re

_CONTINUES = r"@@(?<=[^\s@]@@)(?: |$)"
_CONTINUED = r"#(?<=\S #)#(?=\w)"
# DeepSeek's special tokens are spelled with it.
_WORD_START = r"▁(?![\w▁]{0,40}｜>)"
# Maltese has this letter, though seldom twice so close.
_BYTE_SPACE = r"Ġ[^Ġ]{1,12}Ġ|Ġ(?<=[a-z]Ġ)"
_ESCAPE = r"&(?:amp|quot|apos|lt|gt|#\d{2,3});"
_SPLIT_INSIDE_WORD = r"@[-,.]@"
_BRACKETS = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))

#: Each pattern starts with one fixed character, which is how the inspection finds it quickly.
SUBWORDS = (_CONTINUES, _CONTINUED, _WORD_START, _BYTE_SPACE, "</w>", "￭")
MOSES = (_ESCAPE, _SPLIT_INSIDE_WORD)
SENTENCE_MARKS = (r"<(?:n|q|/?t|S_SEP)>", r"\[X_SEP\]")

# GPT-2 writes a byte as the character of that number if it is printable, and the others in turn from U+0100.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {256 + at: byte for at, byte in enumerate(sorted(set(range(256)).difference(_PRINTABLE)))}
_BYTE_TEXT = re.compile(r"[\s!-~¡-¬®-Ń]*")
_BYTE_FALLBACK = re.compile("(?:<0x[0-9A-F]{2}>)+")

_SENTENCE_BREAK = re.compile(rf" ?(?:(?:{'|'.join(SENTENCE_MARKS)})\s*)+")
_NEEDLESS_SPACE = re.compile(
    r" (?=[.,!?;:%)\]}…”](?!\w))|(?<=[(\[{$£¿¡“„]) "
    r"|(?<=\w) (?=(?:['’](?:s|t|m|d|re|ve|ll)|n['’]t)\b)"
    # French and Italian elision.
    r"|(?<=\b[cdjlmnst]['’]) |(?<=qu['’]) |(?<=ll['’]) ",
    re.IGNORECASE,
)


def joined_subwords(text: str) -> str:
    """Undo BPE, WordPiece, SentencePiece and byte-level pieces."""
    if re.search(_WORD_START, text):
        text = text.replace(" ", "").replace("▁", " ")
        text = _BYTE_FALLBACK.sub(lambda run: _decoded(bytes.fromhex(re.sub("<0x|>", "", run[0]))), text)
    elif _is_byte_level(text):
        text = _decoded(text.replace(" ", "").translate(_BYTE_OF).encode("latin-1", "replace"))
    elif "</w>" in text:
        text = text.replace(" ", "").replace("</w>", " ")
    return re.sub(rf"{_CONTINUES}| {_CONTINUED}| ?￭ ?", "", text).strip()


def _is_byte_level(text: str) -> bool:
    is_marked = re.search(_BYTE_SPACE, text) or 2 * text.count("Ġ") > text.count(" ")
    return bool(is_marked and _BYTE_TEXT.fullmatch(text))


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")


def with_line_breaks(text: str) -> str:
    """Turn sentence marks into the line breaks at which rougeLsum splits."""
    return _SENTENCE_BREAK.sub("\n", text).strip()


def detokenized(text: str) -> str:
    """Undo Moses' escapes, and put punctuation and contractions back on their words."""
    text = re.sub(_ESCAPE, lambda escape: html.unescape(escape[0]), text)
    text = re.sub(rf" ?({_SPLIT_INSIDE_WORD}) ?", lambda mark: mark[1][1], text)
    text = re.sub("-([LR][RSC]B)-", lambda name: _BRACKETS[name[1].upper()], text, flags=re.IGNORECASE)
    pieces = _NEEDLESS_SPACE.sub("", text).split('"')
    # Every second piece stands between quotation marks.
    pieces[1:-1:2] = [piece.strip(" ") for piece in pieces[1:-1:2]]
    return '"'.join(pieces)

"""Joining the pieces of a subword tokenizer. Each mark has other uses, so a text must look split first."""

import re

#: Each pattern starts with one fixed character, which is how a corpus is searched for it quickly.
SUBWORDS = ("@@", r"##\w", "▁", "Ġ", "</w>", "￭")

# GPT-2 writes a byte as the character of that number if it is printable, and the others in turn from U+0100.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {256 + at: byte for at, byte in enumerate(sorted(set(range(256)).difference(_PRINTABLE)))}
# Maltese has Ġ too, but as a capital, and before these letters only.
_NOT_MALTESE = r"[a-z]Ġ|Ġ(?:[A-Z][a-z]|[cfghjkpqstvxyz\dÐÑ])"


def joined_subwords(text: str) -> str:
    """Undo BPE, WordPiece, SentencePiece and byte-level pieces."""
    if _is_sentencepiece(text):
        text = text.replace(" ", "").replace("▁", " ")
        return re.sub("(?:<0x[0-9A-F]{2}>)+", _fallback_bytes, text).strip()
    if _is_byte_level(text):
        return _from_bytes(text).strip()
    if re.search(r"\S</w>", text) and not re.search("<w[ >]", text):
        return text.replace(" ", "").replace("</w>", " ").strip()
    # In a diff's hunk or a placeholder, @@ also starts a word.
    if re.search(r"[^\s@]@@(?: |$)", text) and not re.search(r"(?<![\w@])@@[\w-]|@@ -\d+(?:,\d+)? \+", text):
        return re.sub(r"(?<=\S)@@(?: |$)", "", text)
    # Gigaword writes every digit as #, as in "the ##th", and C's macros join words with ##.
    if re.search(r"\w ##(?!(?:th|st|nd|rd)\b)[^\WA-Z_]", text) and not re.search(r"(?<!#)#\w|###", text):
        return re.sub(r" ##(?=\w)", "", text)
    return re.sub(" ?￭ ?", "", text) if re.search(r"\S￭ |\S ￭\S", text) else text


def _is_sentencepiece(text: str) -> bool:
    """Whether ▁ starts the text or many words. A bar chart in text, or prose on tokenizers, has ▁ too."""
    return bool(re.match(r"\s*▁(?:[^\s▁-█]| [^a-z▁-█])", text)) or (
        3 * len(re.findall(r"▁\w", text)) > text.count(" ")
    )


def _is_byte_level(text: str) -> bool:
    spaces = text.count(" ")
    if 4 * text.count("Ġ") <= spaces or not re.fullmatch(r"[\s!-~¡-¬®-Ń]*", text):
        return False
    is_mostly_marked = 2 * text.count(" Ġ") > max(spaces, 2)
    return bool(re.search(_NOT_MALTESE, text)) or (
        is_mostly_marked and not re.search("[\x7f\ufffd]", _from_bytes(text))
    )


def _from_bytes(text: str) -> str:
    return text.replace(" ", "").translate(_BYTE_OF).encode("latin-1", "replace").decode(errors="replace")


def _fallback_bytes(run: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("<0x|>", "", run[0])).decode(errors="replace")

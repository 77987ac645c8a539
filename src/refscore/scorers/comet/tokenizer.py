"""COMET's subword tokens: each text alone, or several joined into one sequence."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import transformers
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from refscore.neural.batching import Ids, tokenize_in_batches
from refscore.neural.torch_files import damaged_file
from refscore.scorers.comet.settings import UnsupportedModelError


class Tokens(NamedTuple):
    ids: Ids
    truncated: bool
    offsets: Sequence[tuple[int, int]] = ()


class SubwordTokenizer:
    """An XLM-R tokenizer that cuts and joins texts as unbabel-comet does."""

    def __init__(self, path: Path, max_positions: int) -> None:
        self._tokenizer = _load(path)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        start, end, pad = map(self._tokenizer.token_to_id, ("<s>", "</s>", "<pad>"))
        if start is None or end is None or pad is None:
            raise UnsupportedModelError(f"the tokenizer {path} is not of the XLM-RoBERTa kind")
        self._start_id, self._end_id, self.pad_id = start, end, pad
        self.max_joined_tokens = max_positions - 2
        self.max_tokens = max_positions - 4

    def tokenize(self, texts: Iterable[str], *, offsets: bool = False) -> dict[str, Tokens]:
        """Return the tokens of each distinct text, between <s> and </s>, cut to `max_tokens` in all."""
        distinct = list(dict.fromkeys(texts))
        kept = self.max_tokens - 2
        return {
            text: Tokens(
                ids=(self._start_id, *encoding.ids[:kept], self._end_id),
                truncated=len(encoding) > kept,
                offsets=[(0, 0), *encoding.offsets[:kept], (0, 0)] if offsets else (),
            )
            for text, encoding in zip(distinct, tokenize_in_batches(self._tokenizer, distinct), strict=True)
        }

    def join(self, texts: Sequence[Tokens]) -> Tokens:
        """Return `<s> first </s></s> second </s>` and so on. When it is cut, no </s> is put back."""
        ids: list[int] = []
        for text in texts:
            ids.append(self._end_id if ids else self._start_id)
            ids.extend(token for token in text.ids[1:] if token != self.pad_id)
        truncated = len(ids) > self.max_joined_tokens or any(text.truncated for text in texts)
        return Tokens(tuple(ids[: self.max_joined_tokens]), truncated)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(ids), skip_special_tokens=False))


def _load(path: Path) -> Tokenizer:
    if path.suffix == ".model":
        return _convert_sentencepiece(path.parent)
    try:
        # Read directly: transformers 5 would rebuild the pre-tokenizer, which can move the offsets of errors.
        return Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises nothing more specific.
        raise damaged_file(path, error) from error


def _convert_sentencepiece(folder: Path) -> Tokenizer:
    """Return the tokenizer that transformers 4, and so unbabel-comet, makes of a SentencePiece model."""
    tokenizer: Tokenizer = transformers.XLMRobertaTokenizerFast.from_pretrained(folder).backend_tokenizer
    if not isinstance(tokenizer.pre_tokenizer, pre_tokenizers.Metaspace):
        # transformers 5 splits at white space first, which moves offsets and loses tokens such as U+0085.
        spaces = [normalizers.Strip(left=False), normalizers.Replace(Regex(" {2,}"), "▁")]
        tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, *spaces])
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer

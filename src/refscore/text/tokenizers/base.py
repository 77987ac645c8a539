"""What a tokenizer is, and the fast path that most of them share."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import cast

import numpy as np
from numpy.typing import NDArray

from refscore._runtime.kernels import Bytes
from refscore.text.tokens import Tokens


class Tokenizer(ABC):
    """Turns texts into tokens. It remembers nothing between calls, and is safe from several threads."""

    #: Identifies the tokenizer in signatures and saved files.
    name: str
    #: Whether it finds the words or characters of Chinese and Japanese, which have no spaces.
    splits_unspaced_text: bool = False
    #: Whether "Dog" and "dog" stay different tokens.
    keeps_case: bool = True
    #: The tokenizer that takes over in the rows of each `Script` that is written without spaces.
    by_script: Mapping[int, "Tokenizer"] = MappingProxyType({})
    #: Set if it is the one that `lang` asks for, in place of the metric's usual tokenizer.
    language: str | None = None

    @abstractmethod
    def split(self, text: str) -> list[str]:
        """Tokenise one text. This is the definition, which every faster path must equal."""

    def encode(self, texts: Sequence[str]) -> Tokens:
        """Tokenise many texts into ids."""
        return Tokens.from_lists([self.split(text) for text in texts])

    def encode_by_script(self, texts: Sequence[str], scripts: Bytes | None) -> Tokens:
        """Tokenise each text as the script of its row calls for."""
        if scripts is None or not self.by_script or not texts:
            return self.encode(texts)
        parts: list[Tokens] = []
        order = np.empty(len(texts), np.int32)
        for script in set(scripts.tolist()):
            chosen = np.flatnonzero(scripts == script)
            order[chosen] = sum(map(len, parts)) + np.arange(len(chosen))
            parts.append(self.by_script.get(script, self).encode([texts[at] for at in chosen.tolist()]))
        return Tokens.join(parts).take(order)

    @property
    def key(self) -> Hashable:
        """Equal for tokenizers that give the same tokens, so that scorers can share their work."""
        return self.name


class ChunkTokenizer(Tokenizer):
    """A tokenizer that can treat most chunks (what `str.split` gives) without seeing their neighbours.

    `encode` then tokenises each distinct chunk once, and not each text.
    """

    @abstractmethod
    def split_chunks(self, chunks: list[str]) -> Sequence[str | None]:
        """Return each chunk's tokens, joined by plain spaces ("" for none).

        None means that the answer depends on the context: texts with that chunk go to `split`.
        """

    def needs_context(self, chunks: Tokens) -> NDArray[np.bool_] | None:
        """Mark further positions of `chunks.ids` whose texts must go to `split`.

        `chunks` holds the texts split at white space. Override this where a common chunk depends on
        its context only beside certain others.
        """
        return None

    def encode(self, texts: Sequence[str]) -> Tokens:
        chunks = Tokens.from_spaced(texts)
        pieces = list(self.split_chunks(chunks.vocabulary))
        marked = self.needs_context(chunks)
        if None in pieces:
            undecided = np.zeros(len(pieces), np.bool_)
            for i in [i for i, piece in enumerate(pieces) if piece is None]:
                undecided[i], pieces[i] = True, ""
            marked = undecided.take(chunks.ids) if marked is None else marked | undecided.take(chunks.ids)
        if marked is not None and marked.any():
            # Such a text becomes one new chunk that stands for all its tokens, and then empty ones.
            ids, empty = chunks.ids.copy(), len(pieces)
            pieces.append("")
            for text in chunks.texts_at(marked).tolist():
                ids[chunks.offsets[text] : chunks.offsets[text + 1]] = empty
                ids[chunks.offsets[text]] = len(pieces)
                pieces.append(" ".join(self.split(texts[text])))
            chunks = replace(chunks, ids=ids)
        return chunks.rewrite(cast(Sequence[str], pieces))

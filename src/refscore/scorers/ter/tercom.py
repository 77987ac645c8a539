"""Tercom's preparation of a text, as sacreBLEU has it."""

import re
from collections.abc import Mapping, Sequence

from refscore.text.tokenizers.base import Tokenizer
from refscore.text.tokenizers.mteval import Tokenizer13a
from refscore.text.tokenizers.plain import SpacedTokenizer
from refscore.text.tokens import Tokens

_MARKS = '.,?:;!"()'
_ASIAN_MARKS = (
    "\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb"
    "\uff01\uff02\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f\uff61-\uff65"
)
# Kana are not among them, so a run of kana stays one word.
_IDEOGRAPHS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
# Full stops and commas are split off later, so "John's." keeps its 's.
_POSSESSIVE = re.compile(r"""'s(?=[ !"#$%&()*+/:;<=>?@\[\\\]^_`{|}~]|\Z)""")


class TercomTokenizer(SpacedTokenizer):
    """With every option off, it lower-cases and splits at white space. A `segmenter` runs first."""

    by_script: Mapping[int, "TercomTokenizer"]

    def __init__(
        self, *, normalized: bool, no_marks: bool, asian: bool, keeps_case: bool, segmenter: Tokenizer | None
    ) -> None:
        self.name = "tercom" if segmenter is None else f"{segmenter.name}+tercom"
        self.keeps_case = keeps_case
        self.splits_unspaced_text = (normalized and asian) or segmenter is not None
        self.language = None if segmenter is None else segmenter.language
        self._normalized = normalized
        self._segmenter = segmenter
        self._asian = re.compile(f"([{_IDEOGRAPHS}{_ASIAN_MARKS}])") if normalized and asian else None
        self._marks = re.compile(f"[{_MARKS}{_ASIAN_MARKS * asian}]") if no_marks else None

    @property
    def key(self) -> "TercomTokenizer":
        return self

    def space_out(self, text: str) -> str:
        return self._prepare(text if self._segmenter is None else " ".join(self._segmenter.split(text)))

    def encode_sides(self, texts: Sequence[str], scripts: Sequence[int], predictions: int) -> Tokens:
        """Tokenise each text by its row's script. The texts after the first `predictions` are references."""
        spaced = []
        for at, (text, script) in enumerate(zip(texts, scripts, strict=True)):
            own = self.by_script.get(script, self)
            line = own.space_out(text)
            # sacreBLEU normalises references twice, which splits "it's." further.
            spaced.append(own._prepare(line) if own._normalized and at >= predictions else line)
        return Tokens.from_spaced(spaced)

    def _prepare(self, text: str) -> str:
        if not self.keeps_case:
            text = text.lower()
        if self._normalized:
            # The hyphen is dropped after a line break, not before one. 13a would delete "<skipped>".
            text = text.rstrip().replace("\n-", "").replace("\n", " ").replace("<", "< ")
            text = " ".join(Tokenizer13a().split(_POSSESSIVE.sub(" 's", text)))
        if self._asian:
            text = " ".join(self._asian.split(text))
        return self._marks.sub("", text) if self._marks else text

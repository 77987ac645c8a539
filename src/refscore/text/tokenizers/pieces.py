"""SentencePiece models as tokenizers. BLEU over their pieces is spBLEU (Goyal et al., 2022)."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from refscore._runtime.digests import digest
from refscore._runtime.downloads import download
from refscore._runtime.errors import InputError
from refscore._runtime.extras import require
from refscore._runtime.messages import Option
from refscore._runtime.storage import cache_folder
from refscore.text.tokenizers.plain import SpacedTokenizer

#: A `tokenizer=` string with one of these endings is a path. Any other is a name, even if such a file exists.
MODEL_SUFFIXES = (".model", ".spm")
#: The addresses that sacreBLEU uses. It has no checksums for them, so signatures record what was received.
ADDRESSES = {
    "flores101": "https://dl.fbaipublicfiles.com/fairseq/models/flores/sacrebleu_tokenizer_spm.model",
    "flores200": "https://tinyurl.com/flores200sacrebleuspm",
    "spBLEU-1K": "https://www.dlnlp.ai/spBLEU-1K/spbleu-1k_tokenizer_spm.model",
}


class PieceTokenizer(SpacedTokenizer):
    """The pieces of one model, whose digest is in the tokenizer's name."""

    splits_unspaced_text = True

    def __init__(self, path: Path, label: str = "spm") -> None:
        try:
            content, self._processor = _load(path.read_bytes())
        except OSError as error:
            raise InputError(Option("tokenizer", str(path)), f" cannot be read: {error.strerror}.") from None
        except RuntimeError:
            raise InputError(Option("tokenizer", str(path)), " is not a SentencePiece model.") from None
        self.name = f"{label}-{content}"

    @classmethod
    def published(cls, name: str) -> "PieceTokenizer":
        """Return one of `ADDRESSES`, which is downloaded on first use."""
        require("sentencepiece", "sentencepiece")
        path = cache_folder() / "sentencepiece" / f"{name}.model"
        if not path.exists():
            try:
                download([ADDRESSES[name]], path, _is_model)
            except OSError as error:
                remedy = f"Fetch {ADDRESSES[name]} and save it as {path}."
                raise OSError(f"Cannot download the {name} tokenizer ({error}). {remedy}") from error
        return cls(path, name)

    def space_out(self, text: str) -> str:
        return " ".join(self._processor.encode(text.rstrip(), out_type=str))


@lru_cache(maxsize=4)
def _load(model: bytes) -> tuple[str, Any]:
    processor = require("sentencepiece", "sentencepiece").SentencePieceProcessor()
    processor.load_from_serialized_proto(model)
    return digest(model, length=12), processor


def _is_model(path: Path) -> bool:
    """Check a download, so that a proxy's login page does not stay in the cache."""
    try:
        _load(path.read_bytes())
    except RuntimeError:
        return False
    return True

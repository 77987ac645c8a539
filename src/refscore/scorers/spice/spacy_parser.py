"""The adapter for spaCy's English pipelines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError
from refscore._runtime.extras import INSTALL_COMMANDS, require
from refscore._runtime.locks import cached_property
from refscore.scorers.spice.clearnlp import to_universal
from refscore.scorers.spice.dependency_parser import DependencyParser, ParserStatus, Words, installed_version
from refscore.scorers.spice.tree import Token, Tree, build_tree

DEFAULT_MODEL = "en_core_web_sm"
SPACY_ROUTE = f'{INSTALL_COMMANDS["spacy"]} && python -m spacy download {DEFAULT_MODEL}, then parser="spacy"'

_BATCH_SENTENCES = 256


class SpacyParser(DependencyParser):
    """An installed pipeline, by name, or one saved in a folder."""

    def __init__(self, model: str = DEFAULT_MODEL, device: str | None = None) -> None:
        self._model = model
        self._device = device
        self._uses_clearnlp = True

    def status(self) -> ParserStatus:
        library = installed_version("spacy")
        download = f"python -m spacy download {self._model}"
        if library is None:
            return ParserStatus(False, f"not installed: {INSTALL_COMMANDS['spacy']} && {download}")
        if installed_version(self._model) is None and not (Path(self._model) / "config.cfg").is_file():
            return ParserStatus(False, f"spaCy {library} lacks its pipeline: {download}")
        return ParserStatus(True, f"spaCy {library} with {self._model}")

    @cached_property
    def signature(self) -> str:
        if installed_version("spacy") is None:
            require("spacy", "spacy")
        if not self.status().ready:
            raise FileNotFoundError(
                f"model={self._model!r} is neither an installed spaCy pipeline nor the folder of one."
                f" To install a published pipeline: python -m spacy download {self._model}"
            )
        folder = Path(self._model)
        files = filter(Path.is_file, folder.rglob("*"))
        version = installed_version(self._model) or digest(*sorted(files), length=8)
        return f"spacy-{installed_version('spacy')}/{folder.name}-{version}"

    def to_tree(self, tokens: list[Token]) -> Tree:
        tree = build_tree(tokens)
        if self._uses_clearnlp:
            to_universal(tree)
        return tree

    def _load(self) -> Any:
        spacy = require("spacy", "spacy")
        kind, _, index = (self._device or "auto").partition(":")
        if kind == "auto":
            spacy.prefer_gpu()
        elif kind != "cpu" and not spacy.prefer_gpu(int(index or 0)):
            raise InputError(f"spaCy cannot use device={self._device!r}. It needs CuPy for a GPU.")
        pipeline = spacy.load(self._model, exclude=["ner"])
        if pipeline.lang != "en":
            raise InputError(f"SPICE needs an English pipeline, and {self._model} is for {pipeline.lang!r}.")
        assigned = {name for pipe in pipeline.pipe_names for name in pipeline.get_pipe_meta(pipe).assigns}
        if missing := sorted({"token.tag", "token.dep", "token.lemma"} - assigned):
            raise InputError(
                f"SPICE needs tags, trees and lemmas: nothing in {self._model} sets {missing[0]}."
            )
        # A pipeline trained on Universal Dependencies needs no conversion.
        self._uses_clearnlp = not any("obl" in labels for labels in pipeline.pipe_labels.values())
        return pipeline

    def _run(self, pipeline: Any, sentences: Sequence[Words]) -> list[list[Token]]:
        from spacy.tokens import Doc

        documents = (
            Doc(pipeline.vocab, words=list(words), sent_starts=[True] + [False] * (len(words) - 1))
            for words in sentences
        )
        return [spacy_tokens(document) for document in pipeline.pipe(documents, batch_size=_BATCH_SENTENCES)]


def spacy_tokens(document: Any) -> list[Token]:
    """Read the annotation off a spaCy `Doc`."""
    return [
        Token(word.text, word.lemma_, word.tag_, 0 if word.head.i == word.i else word.head.i + 1, word.dep_)
        for word in document
    ]

"""The adapter for Stanza, and the one download of a language's models."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refscore._runtime.digests import digest
from refscore._runtime.downloads import locked_for_writing, offline_reason
from refscore._runtime.extras import INSTALL_COMMANDS, missing_package, require
from refscore._runtime.locks import NO_FORK, cached_property
from refscore.neural.devices import choose_device, exact_inference
from refscore.neural.torch_files import convert, is_old_format
from refscore.scorers.spice.conllu import penn_tag
from refscore.scorers.spice.dependency_parser import DependencyParser, ParserStatus, Words, installed_version
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.rules import Rules
from refscore.scorers.spice.spacy_parser import SPACY_ROUTE
from refscore.scorers.spice.tree import Token, build_tree
from refscore.scorers.spice.universal import universal_tuples

_NO_STANZA = f"stanza is not installed (the 'spice' extra): {INSTALL_COMMANDS['spice']}."
NOT_INSTALLED = f"{_NO_STANZA} Or use spaCy: {SPACY_ROUTE}."

_PROCESSORS = ("tokenize", "pos", "lemma", "depparse")


class StanzaParser(DependencyParser):
    """A language's package in Stanza's usual folder, or in `model_dir`, to which nothing is downloaded."""

    def __init__(
        self,
        package: str | None = None,
        model_dir: str | None = None,
        device: str | None = None,
        lang: str = "en",
    ):
        self._lang = lang
        self._name = "English" if lang == "en" else repr(lang)
        self._download_command = f'python -c "import stanza; stanza.download({lang!r})"'
        self._other_route = f" Or use spaCy: {SPACY_ROUTE}." if lang == "en" else ""
        self._package = package
        self._model_dir = model_dir
        self._device = device
        self._is_checked = False

    def status(self) -> ParserStatus:
        library = installed_version("stanza")
        if library is None:
            return ParserStatus(False, f"not installed: {INSTALL_COMMANDS['spice']}")
        if not self._is_complete():
            advice = f"they are downloaded on first use, or by: {self._download_command}"
            return ParserStatus(False, f"no {self._name} models in {self._folder}: {advice}")
        return ParserStatus(True, f"Stanza {library} with {self._name} models in {self._folder}")

    @cached_property
    def signature(self) -> str:
        self._ensure_models()
        packages = self._packages()
        files = digest(*(self._file(*model) for model in packages.items()), length=8)
        return f"stanza-{installed_version('stanza')}/{packages['depparse']}-{files}"

    def tuples(self, sentences: Sequence[str], rules: Rules) -> list[list[SceneTuple]]:
        """Outside English these are whole captions as they were written, which Stanza cuts up itself."""
        if self._lang == "en":
            return super().tuples(sentences, rules)
        with NO_FORK:
            pipeline = self._loaded()
            with exact_inference(self._place):
                documents = pipeline.bulk_process(sentences)
        trees = (
            [build_tree(stanza_tokens(one, is_english=False)) for one in own.sentences] for own in documents
        )
        return [[found for tree in own for found in universal_tuples(tree, rules)] for own in trees]

    def _load(self) -> Any:
        self._ensure_models()
        # Stanza itself never picks Apple's GPU.
        self._place = choose_device(self._device, suits_mps=False)
        with tempfile.TemporaryDirectory(prefix="refscore-") as folder:
            # Stanza saves its models in a format that torch no longer reads safely, so it is given copies.
            shutil.copyfile(self._folder / "resources.json", Path(folder, "resources.json"))
            for path in self._files():
                copy = folder / path.relative_to(self._folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                (convert if is_old_format(path) else shutil.copyfile)(path, copy)
            pipeline = require("stanza", "spice").Pipeline(
                self._lang,
                dir=folder,
                package=None,
                processors=self._packages(),
                tokenize_pretokenized=self._lang == "en",
                device=str(self._place),
                # Otherwise Stanza fetches its list of resources every time.
                download_method=None,
                logging_level="ERROR",
            )
            # Word vectors are read on first use.
            with exact_inference(self._place):
                pipeline("Dogs run .")
        return pipeline

    def _run(self, pipeline: Any, sentences: Sequence[Words]) -> list[list[Token]]:
        with exact_inference(self._place):
            document = pipeline([list(words) for words in sentences])
        return [stanza_tokens(sentence) for sentence in document.sentences]

    @property
    def _folder(self) -> Path:
        return Path(self._model_dir) if self._model_dir else _default_folder()

    def _file(self, processor: str, package: str) -> Path:
        return self._folder / self._entry()[0] / processor / f"{package}.pt"

    def _entry(self) -> tuple[str, dict[str, Any]]:
        """Return Stanza's code for the language ("nb" for "no"), and its entry in the list of resources."""
        try:
            resources = json.loads((self._folder / "resources.json").read_bytes())
            code = dict(resources[self._lang]).get("alias", self._lang)
            return code, dict(resources[code])
        except (OSError, ValueError, KeyError, TypeError):
            return self._lang, {}

    def _packages(self) -> dict[str, str]:
        """Name each processor's model: the chosen package's, else the default, else the first listed."""
        _, index = self._entry()
        bundle = index.get("packages", {}).get(self._package or "default", {})
        # The model "mwt" splits words such as "im" into "in dem". English comes already split.
        splits_words = self._lang != "en" and "mwt" in (bundle or index)
        return {
            processor: bundle.get(processor)
            or self._package
            or next(iter(index.get(processor, ())), "default")
            for processor in _PROCESSORS + ("mwt",) * splits_words
        }

    def _files(self) -> dict[Path, dict[str, Any]]:
        """Return the models' files and those that they depend on, with what the index says of each."""
        _, index = self._entry()
        # In a language without inflection, the lemmatiser "identity" has no file.
        models = [model for model in self._packages().items() if model != ("lemma", "identity")]
        for processor, package in models[:]:
            needs = index.get(processor, {}).get(package, {}).get("dependencies", [])
            models += [(need["model"], need["package"]) for need in needs]
        return {self._file(kind, package): index.get(kind, {}).get(package, {}) for kind, package in models}

    def _is_complete(self) -> bool:
        """Tell whether all files are there. Downloaded ones are checked, as Stanza keeps broken ones."""
        return bool(self._entry()[1]) and all(
            path.is_file() and (self._model_dir or _has_checksum(path, entry))
            for path, entry in self._files().items()
        )

    def _ensure_models(self) -> None:
        if installed_version("stanza") is None:
            raise missing_package("stanza", _NO_STANZA + self._other_route)
        # Checking reads hundreds of megabytes, so it is not repeated once it has passed.
        self._is_checked = self._is_checked or self._is_complete()
        if self._is_checked:
            return
        if self._model_dir:
            raise FileNotFoundError(
                f"model_dir={self._model_dir!r} lacks Stanza's {self._name} models: it needs resources.json"
                f" and {', '.join(path.relative_to(self._folder).as_posix() for path in self._files())}."
                f" stanza.download({self._lang!r}, model_dir={self._model_dir!r}) fills it."
            )
        try:
            self._download()
        except Exception as error:  # Stanza lets through whatever its HTTP libraries raise.
            raise OSError(
                f"Stanza's {self._name} models in {self._folder} are missing or incomplete, and could not be"
                f" downloaded ({' '.join(str(error).split())[:200]}). With a connection, try again or run"
                f" {self._download_command}; or pass a copy of that folder as model_dir=.{self._other_route}"
            ) from error

    def _download(self) -> None:
        if reason := offline_reason():
            raise ConnectionError(reason)
        stanza = require("stanza", "spice")
        processors = dict.fromkeys(_PROCESSORS, self._package or "default")
        with locked_for_writing(self._folder / "refscore"):
            if not self._is_complete():  # Another process may have fetched them while this one waited.
                stanza.download(self._lang, model_dir=str(self._folder), package=None, processors=processors)
        if not self._is_complete():
            raise LookupError(f"Stanza has no {self._name} package named {self._package or 'default'!r}")


def _default_folder() -> Path:
    """Return the folder where Stanza keeps models. Asking Stanza would import torch, which takes seconds."""
    if named := os.environ.get("STANZA_RESOURCES_DIR"):
        return Path(named)
    from platformdirs import user_cache_dir

    major, minor, *_ = str(installed_version("stanza")).split(".")
    return Path(user_cache_dir("stanza", "StanfordNLP", f"{major}.{minor}.0"), "resources")


def _has_checksum(path: Path, entry: dict[str, Any]) -> bool:
    expected = entry.get("md5"), entry.get("alternate_md5")
    return "md5" not in entry or hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() in expected


def stanza_tokens(sentence: Any, *, is_english: bool = True) -> list[Token]:
    """Read the annotation off a Stanza `Sentence`."""
    return [
        Token(
            w.text,
            w.lemma or w.text,
            penn_tag((is_english and w.xpos) or "", w.upos, w.feats or ""),
            w.head,
            w.deprel,
        )
        for w in sentence.words
    ]

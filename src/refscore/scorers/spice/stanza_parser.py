"""The adapter for Stanza, and the one download of its English models."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from refscore._runtime.extras import INSTALL_COMMANDS, missing_package, require
from refscore._runtime.locks import cached_property
from refscore.neural.devices import choose_device, exact_inference
from refscore.neural.torch_files import convert, is_old_format
from refscore.scorers.spice.conllu import penn_tag
from refscore.scorers.spice.dependency_parser import (
    DependencyParser,
    ParserStatus,
    Words,
    digest_files,
    installed_version,
)
from refscore.scorers.spice.spacy_parser import SPACY_ROUTE
from refscore.scorers.spice.tree import Token, Tree, build_tree

if TYPE_CHECKING:
    import torch

NOT_INSTALLED = (
    f"stanza is not installed (the 'spice' extra): {INSTALL_COMMANDS['spice']}. Or use spaCy: {SPACY_ROUTE}."
)

_PROCESSORS = ("tokenize", "pos", "lemma", "depparse")
_OFFLINE_SWITCHES = ("HF_HUB_OFFLINE", "HF_EVALUATE_OFFLINE")
_DOWNLOAD_COMMAND = "python -c \"import stanza; stanza.download('en')\""


class StanzaParser(DependencyParser):
    """An English package in Stanza's usual folder, or in `model_dir`, to which nothing is downloaded."""

    def __init__(self, package: str | None = None, model_dir: str | None = None, device: str | None = None):
        super().__init__()
        self._package = package
        self._model_dir = model_dir
        self._device = device
        self._is_checked = False

    def status(self) -> ParserStatus:
        library = installed_version("stanza")
        if library is None:
            return ParserStatus("stanza", False, f"not installed: {INSTALL_COMMANDS['spice']}")
        if not self._is_complete():
            advice = f"they are downloaded on first use, or by: {_DOWNLOAD_COMMAND}"
            return ParserStatus("stanza", False, f"no English models in {self._folder}: {advice}")
        return ParserStatus("stanza", True, f"Stanza {library} with English models in {self._folder}")

    @cached_property
    def signature(self) -> str:
        self._ensure_models()
        packages = self._packages()
        digest = digest_files(self._file(*model) for model in packages.items())
        return f"stanza-{installed_version('stanza')}/{packages['depparse']}-{digest}"

    def to_tree(self, tokens: list[Token]) -> Tree:
        return build_tree(tokens)

    def _load(self) -> Any:
        self._ensure_models()
        with tempfile.TemporaryDirectory(prefix="refscore-") as folder:
            # Stanza saves its models in a format that torch no longer reads safely, so it is given copies.
            shutil.copyfile(self._folder / "resources.json", Path(folder, "resources.json"))
            for path in self._files():
                copy = folder / path.relative_to(self._folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                (convert if is_old_format(path) else shutil.copyfile)(path, copy)
            pipeline = require("stanza", "spice").Pipeline(
                "en",
                dir=folder,
                package=None,
                processors=self._packages(),
                tokenize_pretokenized=True,
                device=str(self._place),
                # Otherwise Stanza fetches its list of resources every time.
                download_method=None,
                logging_level="ERROR",
            )
            # Word vectors are read on first use.
            self._run(pipeline, [["Dogs", "run", "."]])
        return pipeline

    @cached_property
    def _place(self) -> "torch.device":
        # Stanza itself never picks Apple's GPU.
        return choose_device(self._device, suits_mps=False)

    def _run(self, pipeline: Any, sentences: Sequence[Words]) -> list[list[Token]]:
        with exact_inference(self._place):
            document = pipeline([list(words) for words in sentences])
        return [stanza_tokens(sentence) for sentence in document.sentences]

    @cached_property
    def _folder(self) -> Path:
        return Path(self._model_dir) if self._model_dir else _default_folder()

    def _file(self, processor: str, package: str) -> Path:
        return self._folder / "en" / processor / f"{package}.pt"

    def _index(self) -> dict[str, Any]:
        """Return what the folder's list of resources says about English, or nothing if it is unreadable."""
        try:
            return dict(json.loads((self._folder / "resources.json").read_bytes())["en"])
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def _packages(self) -> dict[str, str]:
        """Name each processor's model: the chosen package's, else the default, else the first listed."""
        index = self._index()
        bundle = index.get("packages", {}).get(self._package or "default", {})
        return {
            processor: bundle.get(processor)
            or self._package
            or next(iter(index.get(processor, ())), "default")
            for processor in _PROCESSORS
        }

    def _files(self) -> dict[Path, dict[str, Any]]:
        """Return the models' files and those that they depend on, with what the index says of each."""
        index, models = self._index(), list(self._packages().items())
        for processor, package in models[:]:
            needs = index.get(processor, {}).get(package, {}).get("dependencies", [])
            models += [(need["model"], need["package"]) for need in needs]
        return {self._file(kind, package): index.get(kind, {}).get(package, {}) for kind, package in models}

    def _is_complete(self) -> bool:
        return bool(self._index()) and all(path.is_file() for path in self._files())

    def _broken_files(self) -> list[Path]:
        """Return the files that fail the index's checksum. Stanza keeps a download that does."""
        return [
            path
            for path, entry in self._files().items()
            if path.is_file()
            and "md5" in entry
            and _md5(path) not in (entry["md5"], entry.get("alternate_md5"))
        ]

    def _ensure_models(self) -> None:
        if installed_version("stanza") is None:
            raise missing_package("stanza", NOT_INSTALLED)
        self._is_checked = self._is_checked or (
            self._is_complete() and bool(self._model_dir or not self._broken_files())
        )
        if self._is_checked:
            return
        if self._model_dir:
            raise FileNotFoundError(
                f"model_dir={self._model_dir!r} lacks Stanza's English models: it needs resources.json and"
                f" {', '.join(f'en/{name}/{package}.pt' for name, package in self._packages().items())}, with"
                f" the files they depend on. stanza.download('en', model_dir={self._model_dir!r}) fills it."
            )
        try:
            self._download()
        except Exception as error:  # Stanza lets through whatever its HTTP libraries raise.
            raise OSError(
                f"Stanza's English models in {self._folder} are missing or incomplete, and could not be"
                f" downloaded ({' '.join(str(error).split())[:200]}). With a connection, try again or run"
                f" {_DOWNLOAD_COMMAND}; or pass a copy of that folder as model_dir=. Or use spaCy:"
                f" {SPACY_ROUTE}."
            ) from error

    def _download(self) -> None:
        for switch in _OFFLINE_SWITCHES:
            if os.environ.get(switch, "").lower() in ("1", "on", "true", "yes"):
                raise ConnectionError(f"{switch} is set")
        stanza = require("stanza", "spice")
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "refscore.lock"):
            if self._is_complete() and not self._broken_files():
                return  # Another process fetched them while we waited.
            processors = dict.fromkeys(_PROCESSORS, self._package or "default")
            try:
                stanza.download("en", model_dir=str(self._folder), package=None, processors=processors)
            except ValueError:  # A checksum failed.
                for path in self._broken_files():
                    path.unlink()
                raise
        if not self._is_complete():
            raise LookupError(f"Stanza has no English package named {self._package or 'default'!r}")


def _default_folder() -> Path:
    """Return the folder where Stanza keeps models. Asking Stanza would import torch, which takes seconds."""
    if named := os.environ.get("STANZA_RESOURCES_DIR"):
        return Path(named)
    # Stanza moved to the user's cache when it took on this library. Models change with each minor version.
    if not any(line.startswith("platformdirs") for line in metadata.requires("stanza") or ()):
        return Path.home() / "stanza_resources"
    from platformdirs import user_cache_dir

    major, minor, *_ = metadata.version("stanza").split(".")
    return Path(user_cache_dir("stanza", "StanfordNLP", f"{major}.{minor}.0"), "resources")


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


def stanza_tokens(sentence: Any) -> list[Token]:
    """Read the annotation off a Stanza `Sentence`."""
    return [
        Token(
            word.text,
            word.lemma or word.text,
            penn_tag(word.xpos or "", word.upos, word.feats or ""),
            word.head,
            word.deprel,
        )
        for word in sentence.words
    ]

"""unbabel-comet itself as a backend, for checkpoints with settings that the native one does not implement."""

import logging
import re
import sys
from collections.abc import Sequence
from importlib import metadata, util
from pathlib import Path
from typing import Any

import torch

from refscore._runtime.digests import digest
from refscore._runtime.errors import InputError, MissingExtraError
from refscore._runtime.extras import INSTALL_COMMANDS, missing_package
from refscore._runtime.locks import Lock
from refscore._runtime.messages import Option
from refscore.neural.devices import exact_inference
from refscore.scorers.comet.checkpoint import read_checkpoint
from refscore.scorers.comet.files import ModelFiles, find_encoder_file, find_tokenizer
from refscore.scorers.comet.rows import Row, RowScore
from refscore.scorers.comet.settings import JOINING_CLASSES, inputs_of, layer_transformation_of

_HOW_TO_INSTALL = (
    "It pins older libraries, so give it an environment of its own: " + INSTALL_COMMANDS["unbabel"]
)


class UnbabelModel:
    """A checkpoint loaded by unbabel-comet."""

    def __init__(self, files: ModelFiles, device: torch.device) -> None:
        hparams = files.read_hparams()
        package = _import_unbabel_comet()
        # Lightning before 2.6 unpickles anything, so first refuse a file in which that could run code.
        _, settings = read_checkpoint(files.checkpoint)
        if settings.get("_instantiator") is not None:
            raise InputError(
                f"{files.checkpoint} is not loaded: it names a function for Lightning to call, "
                f"{settings['_instantiator']!r}, which could run code. ",
                Option("backend", "native"),
                " ignores it.",
            )
        self._model = package.load_from_checkpoint(str(files.checkpoint))
        self._device = device
        self._lock = Lock()

        model_class, saved = hparams["class_identifier"], self._model.hparams
        # unbabel-comet takes a relative folder from the working directory.
        encoder, here = saved["pretrained_model"], Path()
        self.encoder_digest = digest(
            find_encoder_file(encoder, "config.json", here),
            find_tokenizer(saved["encoder_model"], encoder, here, "vocab.txt", "sentencepiece.model"),
            length=12,
        )
        self._joins_texts = model_class in JOINING_CLASSES
        self.inputs = inputs_of(model_class, saved.get("input_segments", ()))
        self.max_tokens: int = self._model.encoder.max_positions - (0 if self._joins_texts else 2)
        self.layer_transformation = layer_transformation_of(hparams, settings)
        if self.layer_transformation == "softmax" and self._model.layerwise_attention is not None:
            # unbabel-comet would choose by hparams.yaml alone, which is wrong for old downloads.
            self._model.layerwise_attention.transform_fn = torch.softmax

    def predict(self, rows: Sequence[Row], *, batch_tokens: int | None, progress_bar: bool) -> list[RowScore]:
        """Score each row, in unbabel-comet's own batches of 16."""
        samples = [
            {name: text for name, text in zip(("mt", "src", "ref"), row, strict=True) if text is not None}
            for row in rows
        ]
        kind = self._device.type
        with self._lock, exact_inference(self._device):
            output = self._model.predict(
                samples,
                gpus=int(kind != "cpu"),
                accelerator=kind,
                devices=[self._device.index] if kind == "cuda" else None,
                progress_bar=progress_bar,
                num_workers=0,
                # It sorts by the source or else the reference, and fails on a model that reads neither.
                length_batching=len(samples[0]) > 1,
            )
            truncated = [self._is_truncated(list(sample.values())) for sample in samples]
        spans = output.get("metadata", {}).get("error_spans", [None] * len(rows))
        return list(map(RowScore, output.scores, truncated, spans))

    def _is_truncated(self, texts: list[str]) -> bool:
        encoder = self._model.encoder
        lengths = [len(ids) for ids in encoder.tokenizer(texts, verbose=False)["input_ids"]]
        # Each text brings two special tokens, and some encoders put only one between joined texts.
        joined = sum(lengths) - (len(texts) - 1) * (2 - encoder.size_separator) if self._joins_texts else 0
        return bool(max(lengths) > encoder.max_positions - 2 or joined > encoder.max_positions)


def _import_unbabel_comet() -> Any:
    """Import the package from where it is installed. A plain import could find our own comet.py instead."""
    try:
        distribution = metadata.distribution("unbabel-comet")
    except metadata.PackageNotFoundError:
        message = f"unbabel-comet is not installed (the 'unbabel' extra). {_HOW_TO_INSTALL}"
        raise missing_package("comet", message) from None
    if tuple(map(int, re.findall(r"\d+", distribution.version)[:3])) < (2, 2, 6):
        raise MissingExtraError(
            f"unbabel-comet {distribution.version} is installed, but versions before 2.2.6 mix the layers of "
            f"some models differently, which changes their scores. {_HOW_TO_INSTALL}"
        )
    if hasattr(sys.modules.get("comet"), "load_from_checkpoint"):
        return sys.modules["comet"]

    path = Path(str(distribution.locate_file("comet/__init__.py")))
    # An editable installation has no file there.
    spec = util.spec_from_file_location("comet", path) if path.is_file() else util.find_spec("comet")
    assert spec is not None
    assert spec.loader is not None
    package = sys.modules["comet"] = util.module_from_spec(spec)
    # The package configures logging for the whole process, unless the root logger has a handler.
    guard = logging.NullHandler()
    logging.root.addHandler(guard)
    try:
        spec.loader.exec_module(package)
    except ImportError as error:
        del sys.modules["comet"]
        raise MissingExtraError(f"unbabel-comet cannot be imported ({error}). {_HOW_TO_INSTALL}") from error
    finally:
        logging.root.removeHandler(guard)
    return package

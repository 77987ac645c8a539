"""A checkpoint's settings, resolved as unbabel-comet 2.2.7 resolves them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError


class Inputs(NamedTuple):
    """Which texts a model reads beside the translation, of "src" and "ref"."""

    used: frozenset[str]
    required: frozenset[str]
    """If this is empty, any one of `used` is enough."""


@dataclass(frozen=True)
class Settings:
    """Everything about a model that decides its scores, apart from its weights."""

    model_class: str
    encoder_model: str
    pretrained_model: str
    layer: int | str
    layer_transformation: str
    layer_norm: bool
    pool: str
    hidden_sizes: tuple[int, ...]
    activation: str
    final_activation: str | None
    inputs: Inputs
    word_layer: int | None
    """The hidden state from which errors are tagged, or None if the model tags none."""
    error_labels: tuple[str, ...]

    @property
    def joins_texts(self) -> bool:
        """Whether the translation is encoded together with the other texts, and not alone."""
        return self.model_class in JOINING_CLASSES


JOINING_CLASSES = ("unified_metric", "xcomet_metric")

_COMMON_DEFAULTS = {
    "encoder_model": "XLM-RoBERTa",
    "pretrained_model": "xlm-roberta-large",
    "layer": "mix",
    "sent_layer": "mix",
    "layer_norm": True,
    "pool": "avg",
    "hidden_sizes": [3072, 1024],
    "activations": "Tanh",
    "final_activation": None,
    "input_segments": ["mt", "src", "ref"],
    "word_level_training": False,
    "word_layer": 24,
    "error_labels": ["minor", "major"],
}
_CLASS_DEFAULTS: dict[str, dict[str, Any]] = {
    "regression_metric": {},
    "referenceless_regression_metric": {"hidden_sizes": [2048, 1024]},
    "ranking_metric": {"pretrained_model": "xlm-roberta-base"},
    "unified_metric": {"pretrained_model": "microsoft/infoxlm-large"},
    "xcomet_metric": {
        "encoder_model": "XLM-RoBERTa-XL",
        "pretrained_model": "facebook/xlm-roberta-xl",
        "layer_norm": False,
        "hidden_sizes": [2560, 1280],
        "word_layer": 36,
        "error_labels": ["minor", "major", "critical"],
    },
}


class UnsupportedModelError(InputError):
    """A checkpoint holds something that the native backend does not implement, or lacks something."""


def resolve_settings(hparams: Mapping[str, Any], saved: Mapping[str, Any]) -> Settings:
    """Combine hparams.yaml, the checkpoint's `hyper_parameters` and the defaults of the model's class.

    The YAML gives the class and one override. unbabel-comet ignores the rest of it, so we do too.
    """
    model_class = str(hparams.get("class_identifier"))
    if model_class not in _CLASS_DEFAULTS:
        raise UnsupportedModelError(f"class_identifier {model_class!r} is not implemented")
    values = {**_COMMON_DEFAULTS, **_CLASS_DEFAULTS[model_class], **saved}
    joins_texts = model_class in JOINING_CLASSES
    tags_errors = model_class == "xcomet_metric" or (joins_texts and values["word_level_training"])
    return Settings(
        model_class=model_class,
        encoder_model=values["encoder_model"],
        pretrained_model=str(values["pretrained_model"]),
        layer=values["sent_layer" if joins_texts else "layer"],
        layer_transformation=layer_transformation_of(hparams, saved),
        layer_norm=bool(values["layer_norm"]),
        pool="cls" if joins_texts else values["pool"],
        hidden_sizes=tuple(values["hidden_sizes"]),
        activation=values["activations"],
        final_activation=values["final_activation"],
        inputs=inputs_of(model_class, values["input_segments"]),
        word_layer=values["word_layer"] if tags_errors else None,
        error_labels=tuple(values["error_labels"]),
    )


def layer_transformation_of(hparams: Mapping[str, Any], saved: Mapping[str, Any]) -> str:
    """Return "sparsemax" or "softmax": the one that the checkpoint was trained with.

    Before 2.2.5, unbabel-comet trained unified and xCOMET models with softmax, whatever their settings say.
    Unbabel has since marked them with "sparsemax_patch" in hparams.yaml, but earlier downloads lack the mark.
    We recognise those by the absence of `local_files_only`, which every version from 2.2.3 saves.
    """
    joins_texts = hparams.get("class_identifier") in JOINING_CLASSES
    is_old = joins_texts and "local_files_only" not in saved
    if is_old or hparams.get("layer_transformation") == "sparsemax_patch":
        return "softmax"
    named = saved.get("layer_transformation", "sparsemax" if joins_texts else "softmax")
    return "sparsemax" if named == "sparsemax" else "softmax"


def inputs_of(model_class: str, input_segments: Sequence[str]) -> Inputs:
    """Return the texts that a class of model reads. Only a unified model goes by `input_segments`."""
    both = frozenset({"src", "ref"})
    if model_class in ("regression_metric", "ranking_metric"):
        return Inputs(used=both, required=both)
    if model_class == "referenceless_regression_metric":
        return Inputs(used=frozenset({"src"}), required=frozenset({"src"}))
    used = both.intersection(input_segments) if model_class == "unified_metric" else both
    return Inputs(used=used, required=frozenset() if used == both else used)

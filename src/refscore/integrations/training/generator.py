"""From prompts to a model's answers, with the model, its tokenizer and the random state left as they were."""

import copy
import random
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np

from refscore.errors import InputError
from refscore.integrations.training.prompts import Prompt
from refscore.messages import Option
from refscore.text.cleaning.chat import REASONING

# `generate`'s own default of 20 tokens would cut most answers short.
_NEW_TOKENS = 256
_MARKS_REASONING = re.compile("|".join([*REASONING, r"<\|(?:channel\|?|message\|)>"]))


class Answer(NamedTuple):
    text: str
    #: How many tokens it had when the length limit stopped it. None if it ended by itself.
    cut_at: int | None


class Generator:
    """One model with one processor or tokenizer, for the time of one evaluation."""

    def __init__(
        self, model: Any, processor: Any, template_options: Mapping[str, Any], options: Mapping[str, Any]
    ) -> None:
        if not hasattr(model, "generate"):
            raise InputError(f"A {type(model).__name__} cannot generate text.")
        self._model, self._template_options = model, template_options
        # A fast tokenizer remembers the padding of its last call, and would be saved with it.
        self._processor = copy.deepcopy(processor)
        self.tokenizer = tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not hasattr(tokenizer, "batch_decode"):
            raise InputError(
                "Generating needs the tokenizer. Give the Trainer its processing_class, or pass ",
                Option("processor"),
                ".",
            )
        self._continues = not getattr(model.config, "is_encoder_decoder", False)
        tokenizer.padding_side = "left" if self._continues else "right"
        if self._continues and getattr(tokenizer, "add_eos_token", False):
            tokenizer.add_eos_token = False
        if tokenizer.pad_token is None:  # Any token will do, since the attention mask hides it.
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)

        config = options.get("generation_config") or model.generation_config
        ends = options.get("eos_token_id", [*_listed(config.eos_token_id), *_listed(tokenizer.eos_token_id)])
        self._ends = list(dict.fromkeys(_listed(ends)))
        self._options = {"eos_token_id": self._ends or None, "pad_token_id": tokenizer.pad_token_id}
        self._options["use_cache"] = True
        if "generation_config" not in options:
            self._options["do_sample"] = False
        if config.max_new_tokens is None and "max_length" not in options:
            self._options["max_new_tokens"] = _NEW_TOKENS
        if "stop_strings" in options:
            self._options["tokenizer"] = tokenizer
        self._options |= {**options, "num_return_sequences": 1, "return_dict_in_generate": False}
        added = getattr(tokenizer, "added_tokens_decoder", {})
        special = {*tokenizer.all_special_ids, *(number for number, token in added.items() if token.special)}
        # Without its tags, a model's reasoning could not be told from its answer.
        self._hidden = {each for each in special if not _MARKS_REASONING.match(tokenizer.decode([each]))}

    def answer(self, prompts: Sequence[Prompt], seed: int) -> list[Answer]:
        """Generate for one batch."""
        torch = sys.modules["torch"]
        with _undisturbed(torch, self._model, seed):
            inputs = self._encode(prompts)
            for name, value in inputs.items():
                if isinstance(value, torch.Tensor):
                    inputs[name] = value.to(
                        self._model.device, self._model.dtype if value.is_floating_point() else None
                    )
            output = self._model.generate(**inputs, **self._options)
        start = 1  # A decoder's start token, which for BART is also the end of sequence.
        if self._continues and "input_ids" in inputs:
            start = inputs["input_ids"].shape[1]
            if not torch.equal(output[:, :start], inputs["input_ids"]):
                raise InputError(
                    "This model's output does not start with its prompt, so that cannot be cut off."
                )
        return list(map(self._decode, output[:, start:].tolist()))

    def _encode(self, prompts: Sequence[Prompt]) -> dict[str, Any]:
        texts: Any = [prompt.content for prompt in prompts]
        is_chat = isinstance(texts[0], list)
        if is_chat:
            if not self._processor.chat_template and "chat_template" not in self._template_options:
                raise InputError("The prompts are chat messages, and the tokenizer has no chat template.")
            options = {"tokenize": False, "add_generation_prompt": True, **self._template_options}
            texts = [self._processor.apply_chat_template(messages, **options) for messages in texts]
        arguments: dict[str, Any] = {"return_tensors": "pt"}
        if texts[0] is not None:
            has_start = is_chat or bool(
                self.tokenizer.bos_token and texts[0].startswith(self.tokenizer.bos_token)
            )
            arguments |= {"text": texts, "padding": True, "add_special_tokens": not has_start}
        images = [prompt.images for prompt in prompts]
        if self._processor is not self.tokenizer:
            if any(images):
                arguments["images"] = images if texts[0] is not None else [group[0] for group in images]
            return dict(self._processor(**arguments))
        if any(images):
            raise InputError(
                "The dataset has images, which a tokenizer cannot read. Pass the model's ",
                Option("processor"),
                ".",
            )
        return dict(self.tokenizer(**arguments, return_token_type_ids=False, return_attention_mask=True))

    def _decode(self, ids: list[int]) -> Answer:
        end = next((at for at, token in enumerate(ids) if token in self._ends), None)
        text = self.tokenizer.decode([token for token in ids[:end] if token not in self._hidden]).strip()
        is_cut = end is None and bool(self._ends) and ids[-1:] != [self.tokenizer.pad_token_id]
        stops = self._options.get("stop_strings") or ()
        for stop in [stops] if isinstance(stops, str) else stops:
            text = text.partition(stop)[0]
        return Answer(text, len(ids) if is_cut else None)


def _listed(ids: Any) -> list[int]:
    return [] if ids is None else [ids] if isinstance(ids, int) else list(ids)


@contextmanager
def _undisturbed(torch: Any, model: Any, seed: int) -> Iterator[None]:
    """Evaluate from a seed, so that sampling gives the same at each evaluation and on any number of ranks."""
    device = model.device
    with ExitStack() as stack:
        for module in model.modules():
            stack.callback(setattr, module, "training", module.training)
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if device.type == "cpu":
            stack.enter_context(torch.random.fork_rng([]))
        else:
            stack.enter_context(torch.random.fork_rng([device], device_type=device.type))
            torch.get_device_module(device).manual_seed(seed)
        torch.default_generator.manual_seed(seed)
        if hasattr(model, "summon_full_params"):  # FSDP's wrapper gathers weights only for `forward`.
            stack.enter_context(model.summon_full_params(model))
        model.eval()
        yield

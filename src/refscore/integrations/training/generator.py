"""Encoding prompts, calling a model's `generate`, and decoding its answers."""

import copy
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option, Part, Place
from refscore.integrations.training.conversations import in_blocks
from refscore.integrations.training.model_state import ready_to_generate
from refscore.integrations.training.prompts import Prompt
from refscore.integrations.training.token_ids import wordless_ids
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
        self,
        model: Any,
        processor: Any,
        template_options: Mapping[str, Any],
        options: Mapping[str, Any],
        max_prompt_length: int | None,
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
        tokenizer.padding_side = tokenizer.truncation_side = "left" if self._continues else "right"
        has_virtual_tokens = getattr(getattr(model, "active_peft_config", None), "is_prompt_learning", False)
        #: Padding would come between PEFT's virtual tokens and the prompt, and change the answer.
        self.takes_padding = not (self._continues and has_virtual_tokens)
        self._truncation = {"truncation": True, "max_length": max_prompt_length} if max_prompt_length else {}
        # A prompt that ends in </s> or BERT's [SEP] would tell the model that the text is over. BLIP's
        # `generate` drops that token itself.
        closers = {tokenizer.eos_token_id, getattr(tokenizer, "sep_token_id", None)}
        is_closed = self._continues and tokenizer.encode("a")[-1] in closers - {tokenizer.unk_token_id}
        self._drops_last_token = is_closed and model.config.model_type != "blip"
        if tokenizer.pad_token is None:  # Any token will do, since the attention mask hides it.
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)

        config = options.get("generation_config") or model.generation_config
        ends = options.get("eos_token_id", [*_listed(config.eos_token_id), *_listed(tokenizer.eos_token_id)])
        self._ends = list(dict.fromkeys(_listed(ends)))
        self._options: dict[str, Any] = {"use_cache": True}
        # BLIP's `generate` passes these two itself, so they are set only where the model's differ.
        if self._ends != _listed(config.eos_token_id):
            self._options["eos_token_id"] = self._ends
        if tokenizer.pad_token_id != config.pad_token_id:
            self._options["pad_token_id"] = tokenizer.pad_token_id
        if "generation_config" not in options:
            self._options["do_sample"] = False
        # `generate` prefers max_new_tokens, so the model's must not override the user's max_length.
        if options.get("max_length") or ("generation_config" in options and config.max_length):
            own = config.max_new_tokens if "generation_config" in options else None
            self._options["max_new_tokens"] = own
        else:
            self._options["max_new_tokens"] = config.max_new_tokens or _NEW_TOKENS
        if "stop_strings" in options:
            self._options["tokenizer"] = tokenizer
        self._options |= {**options, "num_return_sequences": 1, "return_dict_in_generate": False}
        special = wordless_ids(tokenizer)
        # Without its tags, a model's reasoning could not be told from its answer.
        self._hidden = {each for each in special if not _MARKS_REASONING.match(tokenizer.decode([each]))}

    def answer(self, prompts: Sequence[Prompt], seed: int) -> list[Answer]:
        """Generate for one batch."""
        torch = sys.modules["torch"]
        with ready_to_generate(self._model, seed):
            inputs = self.encode(prompts)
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

    def encode(self, prompts: Sequence[Prompt]) -> dict[str, Any]:
        """Return the model's inputs for one batch, or refuse prompts that it cannot take."""
        try:
            inputs = self._encode(prompts)
        except InputError:
            raise
        except Exception as error:  # Templates and image libraries raise errors of every kind.
            rows = f"Rows {prompts[0].row} to {prompts[-1].row}"
            raise InputError(f"{rows} cannot be encoded. {type(error).__name__}: {error}") from error
        if "input_ids" in inputs:
            self._check_room(prompts, inputs)
        return inputs

    def _check_room(self, prompts: Sequence[Prompt], inputs: Mapping[str, Any]) -> None:
        config = self._model.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None)
        # Rotary positions have no table to run out of.
        if not positions or any(getattr(config, name, None) for name in ("rope_parameters", "rope_theta")):
            return
        length = inputs["input_ids"].shape[1]
        new = (self._options["max_new_tokens"] or 0) if self._continues else 0
        if length + new > positions:
            longest = int(inputs["attention_mask"].sum(1).argmax()) if "attention_mask" in inputs else 0
            or_fewer: list[Part] = [", or lower ", Option("max_new_tokens")] if new else []
            raise InputError(
                Place("prompts", prompts[longest].row),
                f" has {length:,} tokens{f', its answer up to {new:,}' if new else ''}, and the model has"
                f" {positions:,} positions. Set ",
                Option("max_prompt_length"),
                *or_fewer,
                ".",
            )

    def _encode(self, prompts: Sequence[Prompt]) -> dict[str, Any]:
        texts: Any = [prompt.content for prompt in prompts]
        is_chat = isinstance(texts[0], list)
        if is_chat:
            if not self._processor.chat_template and "chat_template" not in self._template_options:
                raise InputError("The prompts are chat messages, and the tokenizer has no chat template.")
            texts = list(map(self._render, prompts))
        arguments: dict[str, Any] = {"return_tensors": "pt"}
        if texts[0] is not None:
            has_start = is_chat or bool(
                self.tokenizer.bos_token and texts[0].startswith(self.tokenizer.bos_token)
            )
            arguments |= {"text": texts, "padding": True, "add_special_tokens": not has_start}
            arguments |= self._truncation
        images = [prompt.images for prompt in prompts]
        if self._processor is not self.tokenizer:
            if any(images):
                arguments["images"] = images if texts[0] is not None else [group[0] for group in images]
        elif any(images):
            raise InputError(
                "The dataset has images, which a tokenizer cannot read. Pass the model's ",
                Option("processor"),
                ".",
            )
        else:
            arguments |= {"return_token_type_ids": False, "return_attention_mask": True}
        inputs = dict(self._processor(**arguments))
        # `generate` refuses BERT's all-zero token types. A processor's token types mark images, and stay.
        is_unmarked = "token_type_ids" in inputs and not inputs["token_type_ids"].any()
        if is_unmarked and "token_type_ids" in self.tokenizer.model_input_names:
            del inputs["token_type_ids"]
        if self._drops_last_token and arguments.get("add_special_tokens"):
            for name in inputs.keys() & {"input_ids", "attention_mask"}:
                inputs[name] = inputs[name][:, :-1]
        return inputs

    def _render(self, prompt: Prompt) -> Any:
        # A processor's template may go through a plain text as if it were blocks, and write none of it.
        messages = prompt.content if self._processor is self.tokenizer else in_blocks(prompt.content)
        options = {"add_generation_prompt": True, **prompt.template_options, **self._template_options}
        return self._processor.apply_chat_template(messages, **{**options, "tokenize": False})

    def _decode(self, ids: list[int]) -> Answer:
        end = next((at for at, token in enumerate(ids) if token in self._ends), None)
        text = self.tokenizer.decode([token for token in ids[:end] if token not in self._hidden]).strip()
        is_cut = end is None and bool(self._ends) and self._hidden.isdisjoint(ids[-1:])
        stops = self._options.get("stop_strings") or ()
        for stop in [stops] if isinstance(stops, str) else stops:
            text = text.partition(stop)[0]
        return Answer(text, len(ids) if is_cut else None)


def _listed(ids: Any) -> list[int]:
    return [] if ids is None else [ids] if isinstance(ids, int) else list(ids)

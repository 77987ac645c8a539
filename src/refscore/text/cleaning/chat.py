"""What a language model writes around its answer: special tokens, turn headers and reasoning."""

import re

_THOUGHT = "(?:seed:)?(?i:think|thinking|thought|reasoning|reflection|scratchpad)"
_ANSWER = "(?i:answer|final_answer)"
# Each of these starts with "<", which is left out.
_OPENS = (
    rf"{_THOUGHT}>|\|(?:begin_of_thought|START_THINKING)\|>"
    r"|\|channel\|>analysis<\|message\|>|\|channel>thought"
)
_CLOSES = rf"/{_THOUGHT}>|\|(?:end_of_thought|END_THINKING)\|>|\|channel\|>final<\|message\|>|channel\|>"
_OPENS_ANSWER = rf"{_ANSWER}>|\|begin_of_solution\|>"
_CLOSES_ANSWER = rf"/{_ANSWER}>|\|end_of_solution\|>"
_TAGS = "|".join((_OPENS, _CLOSES, _OPENS_ANSWER, _CLOSES_ANSWER))
_OPENS_THOUGHT = rf"<(?:{_OPENS})|\[THINK\]|◁think▷"
_CLOSES_THOUGHT = rf"<(?:{_CLOSES})|\[/THINK\]|◁/think▷"

#: Each pattern starts with one fixed character, which is how the inspection finds it quickly.
REASONING = (f"<(?:{_TAGS})", r"\[/?THINK\]", "◁/?think▷")
SPECIAL_TOKENS = (
    rf"<(?!{_TAGS})(?:\|channel\|>\w+|[|｜][^\s<>]{{1,40}}[|｜]>|turn\|>|</?SYS>>|/?s>"
    r"|(?i:pad|unk|eos|bos|sos|eot|cls|sep|mask|start|end|image(?:_soft_token)?|extra_id_\d+|unused\d+"
    r"|(?:start|end)_of_(?:turn|image|utterance|text))>)",
    r"\[(?:CLS|SEP|PAD|UNK|MASK|BOS|EOS|/?INST|\|\w{1,20}\|)\]",
)
#: How a conversation starts once its special tokens were skipped in decoding, or if it never had any.
BARE_CONVERSATION = re.compile(
    r"\s*(?:assistant\n|(?:system|user)\n.*\n(?:assistant|model)\n"
    r"|(?:USER|User):.*\s(?:ASSISTANT|Assistant):|startseq )",
    re.DOTALL,
)

_SPECIAL_RUN = re.compile(rf" ?(?:(?:{'|'.join(SPECIAL_TOKENS)}|\Astartseq |\bendseq\Z) *)+")
# "</s> <s>" stands between the sentences of some summaries.
_END_OF_TURN = re.compile(
    r"</s>(?!\s*<s>)|<(?:eos|end|end_of_turn|end_of_utterance|turn\||｜end▁of▁sentence｜)>"
    r"|<\|(?:im_end|eot_id|eot|endoftext|end_of_text|end|return|END_OF_TURN_TOKEN)\|>"
)
# mBART, NLLB and M2M100 start their output with the target language.
_LANGUAGE_TAG = re.compile(r"\A(?:[a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}|__[a-z]{2,3}__)(?!\w)\s*")
_ROLE = "(?i:system|developer|user|assistant|model|tool)"
_HEADER = re.compile(
    rf"((?:<\|im_start\|>|<\|start\|>|<start_of_turn>|<\|turn>) ?{_ROLE}"
    rf"|<\|(?:start_header_id|header_start)\|>{_ROLE}|[<\[][|｜]{_ROLE}[|｜][>\]]|\[/?INST\])"
)
_BARE_HEADER = re.compile(
    r"(^(?:system|user|assistant|model)\n|\b(?:USER|User|ASSISTANT|Assistant):)", re.MULTILINE
)
_MODEL_SPEAKS = re.compile("assistant|model|/inst", re.IGNORECASE)


def without_special_tokens(text: str) -> str:
    """Remove special tokens, and all of a conversation but the model's last answer."""
    pieces = (_SPECIAL_RUN.sub(" ", piece).strip() for piece in _END_OF_TURN.split(_models_turn(text)))
    answer = next(filter(None, pieces), "")
    return answer if answer == text.strip() else _LANGUAGE_TAG.sub("", answer)


def without_reasoning(text: str) -> str:
    """Remove reasoning, and keep only the last tagged answer if there is one."""
    # A prompt may name the tags too.
    *closed, last = re.split(_CLOSES_THOUGHT, _models_turn(text))
    outside = []
    for piece in closed:
        before, *opened = re.split(_OPENS_THOUGHT, piece, maxsplit=1)
        # Many chat templates open the block in the prompt.
        outside.append(before if opened else "")
    # A block that never closes was cut off by the length limit, and holds no answer.
    text = " ".join([*outside, re.split(_OPENS_THOUGHT, last, maxsplit=1)[0]])
    answer = re.split(f"<(?:{_OPENS_ANSWER})", text)[-1]
    return re.split(f"<(?:{_CLOSES_ANSWER})", answer, maxsplit=1)[0].strip()


def _models_turn(text: str) -> str:
    first, *turns = (_BARE_HEADER if BARE_CONVERSATION.match(text) else _HEADER).split(text)
    by_model = [bool(_MODEL_SPEAKS.search(header)) for header in turns[::2]]
    # Text before the model's turn is prompt. Before another's it is the answer, and the model ran on.
    if not turns or (not by_model[0] and _SPECIAL_RUN.sub("", first).strip()):
        return first
    answers = [said for said, is_answer in zip(turns[1::2], by_model, strict=True) if is_answer]
    return answers[-1] if answers else " ".join(turns[1::2])

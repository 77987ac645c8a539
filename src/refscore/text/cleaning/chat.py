"""What a language model writes around its answer: special tokens, turn headers and reasoning."""

import re

_THOUGHT = "(?:seed:)?(?i:think|thinking|thought|reasoning|reflection|scratchpad)"
_ANSWER = "(?i:answer|final_answer)"
_OPENS_THOUGHT = rf"<{_THOUGHT}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>"
_CLOSES_THOUGHT = rf"</{_THOUGHT}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>"
_OPENS_ANSWER = rf"<{_ANSWER}>|<\|begin_of_solution\|>"
_CLOSES_ANSWER = rf"</{_ANSWER}>|<\|end_of_solution\|>"

#: Each pattern starts with one fixed character, which is how the inspection finds it quickly.
REASONING = (
    rf"<(?:/?(?:{_THOUGHT}|{_ANSWER})>|\|(?:begin|end)_of_(?:thought|solution)\|>|\|channel\|>analysis)",
    r"\[/?THINK\]",
    r"◁/?think▷",
)
SPECIAL_TOKENS = (
    r"<(?:[|｜](?!(?:begin|end)_of_(?:thought|solution))[^\s<>]{1,40}[|｜]>|</?SYS>>"
    r"|(?i:/?s|pad|unk|eos|bos|sos|eot|cls|sep|mask|start|end|image|extra_id_\d+|unused\d+"
    r"|(?:start|end)_of_(?:turn|image|utterance|text))>)",
    r"\[(?:CLS|SEP|PAD|UNK|MASK|BOS|EOS|/?INST)\]",
)

_ANY_SPECIAL = "|".join(SPECIAL_TOKENS)
_SPECIAL_RUN = re.compile(rf" ?(?:(?:{_ANY_SPECIAL}) *)+")
# mBART, NLLB and M2M100 start their output with the target language.
_LANGUAGE_TAG = re.compile(r"\A(?:[a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}|__[a-z]{2,3}__)(?!\w)\s*")
_ROLE = "(?i:system|developer|user|assistant|model|tool)"
_TURN_HEADER = re.compile(
    rf"((?:<\|im_start\|>|<\|start\|>|<start_of_turn>) ?{_ROLE}(?:<\|im_sep\|>|<\|channel\|>\w+)?"
    rf"|<\|(?:start_header_id|header_start)\|>{_ROLE}|<[|｜]{_ROLE}[|｜]>|\[/?INST\])"
)
_MODEL_SPEAKS = re.compile("assistant|model|/inst", re.IGNORECASE)


def without_special_tokens(text: str) -> str:
    """Remove special tokens. Of a conversation, keep the model's turn."""
    first, *turns = _TURN_HEADER.split(text)
    answer = _without_tokens(first)
    if answer or not turns:  # What follows an answer is the model running on.
        return answer
    spoken = [
        said for header, said in zip(turns[::2], turns[1::2], strict=True) if _MODEL_SPEAKS.search(header)
    ]
    return _without_tokens(spoken[-1] if spoken else " ".join(turns[1::2]))


def _without_tokens(text: str) -> str:
    return _LANGUAGE_TAG.sub("", _SPECIAL_RUN.sub(" ", text).strip())


def without_reasoning(text: str) -> str:
    """Remove reasoning, and keep only the last tagged answer if there is one."""
    *closed, last = re.split(_CLOSES_THOUGHT, text)
    outside = []
    for piece in closed:
        before, *opened = re.split(_OPENS_THOUGHT, piece, maxsplit=1)
        # Many chat templates open the block in the prompt.
        outside.append(before if opened else "")
    # A block that never closes was cut off by the length limit, and holds no answer.
    text = " ".join([*outside, re.split(_OPENS_THOUGHT, last, maxsplit=1)[0]])
    return re.split(_CLOSES_ANSWER, re.split(_OPENS_ANSWER, text)[-1], maxsplit=1)[0].strip()

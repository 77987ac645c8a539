"""What a language model writes around its answer: special tokens, turn headers and reasoning."""

import re

_THINK = "(?:seed:)?(?i:think|thinking)"
# Ordinary XML may have elements with these names too.
_THOUGHT = "(?i:thought|reasoning|reflection|scratchpad)"
_ANSWER = "(?i:answer|final_answer)"
# Each of these starts with "<", which is left out.
_OPENS = (
    rf"(?:{_THINK}|{_THOUGHT})>|\|(?:begin_of_thought|START_THINKING)\|>"
    r"|\|channel\|>analysis<\|message\|>|\|channel>thought"
)
_CLOSES = (
    rf"/(?:{_THINK}|{_THOUGHT})>|\|(?:end_of_thought|END_THINKING)\|>"
    r"|\|channel\|>final<\|message\|>|channel\|>"
)
_OPENS_ANSWER = rf"{_ANSWER}>|\|begin_of_solution\|>"
_CLOSES_ANSWER = rf"/{_ANSWER}>|\|end_of_solution\|>"
_TAGS = "|".join((_OPENS, _CLOSES, _OPENS_ANSWER, _CLOSES_ANSWER))
_OPENS_THOUGHT = rf"<(?:{_OPENS})|\[THINK\]|◁think▷"
_CLOSES_THOUGHT = rf"<(?:{_CLOSES})|\[/THINK\]|◁/think▷"

#: Each pattern starts with one fixed character, which is how a corpus is searched for it quickly.
REASONING = (f"<(?:{_TAGS})", r"\[/?THINK\]", "◁/?think▷")
#: <unk> and <mask> are kept, because each stands for a word.
SPECIAL_TOKENS = (
    rf"<(?!{_TAGS})(?:\|channel\|>\w+|[|｜][^\s<>]{{1,40}}[|｜]>|\|turn>|turn\|>|</?SYS>>|/?s>"
    r"|(?i:pad|(?:seed:)?[bes]os(?:_token)?|eo[atp]|sop|cls|sep|start|end|image(?:_soft_token)?"
    r"|(?:extra_id_|unused|special_)\d+|(?:start|end)_of_(?:turn|image|utterance|text))>)",
    r"\[(?:CLS|SEP|PAD|[BES]OS|gMASK|unused\d+|/?INST|\|(?:system|user|assistant|endofturn)\|)\]",
)
#: A tag such as deu_Latn. Unlike de_DE it never occurs in real text, so it is removed even if it is alone.
NLLB_TAG = (
    "[a-z]{3}_(?:Arab|Armn|Beng|Cyrl|Deva|Ethi|Geor|Grek|Gujr|Guru|Han[gst]|Hebr|Jpan|Khmr|Knda|Laoo|Latn"
    "|Mlym|Mymr|Olck|Orya|Sinh|Taml|Telu|Tfng|Thai|Tibt)"
)
#: How a conversation starts once its special tokens were skipped in decoding, or if it never had any.
BARE_CONVERSATION = re.compile(
    r"\s*(?:assistant\n|(?:system|user)\n.*\n(?:assistant|model)\n"
    r"|(?:USER|User):.*\s(?:ASSISTANT|Assistant):)",
    re.DOTALL,
)

_TOKEN = "|".join(SPECIAL_TOKENS)
_REASONING_TAG = "|".join(REASONING)
_SPECIAL_RUN = rf" ?(?:(?:{_TOKEN}) *)+"
# "</s> <s>" stands between the sentences of some summaries.
_END_OF_TURN = (
    r"</s>(?!\s*<s>)|<(?i:(?:seed:)?eos(?:_token)?|eo[at]|end|end_of_(?:turn|utterance)|turn\|)>"
    r"|<\|(?i:im_end|eo[mt]_id|eo[st]|end_?of_?(?:text|turn)(?:_token)?|end|return)\|>"
    r"|<｜end▁of▁sentence｜>|\[(?:EOS|\|endofturn\|)\]"
)
# mBART, NLLB and M2M100 start their output with the target language.
_LANGUAGE_TAG = rf"\A(?:[a-z]{{2}}_[A-Z]{{2}}|{NLLB_TAG}|__[a-z]{{2,3}}__(?= ))(?![a-z_])\s*"
_ROLE = "(?i:system|developer|user|assistant|model|tool|chatbot)"
_HEADER = (
    rf"((?:<\|(?:im_start|im_{_ROLE}|start|start_header_id|header_start|start_of_role)\|>"
    rf"|<start_of_turn>|<\|turn>|<seed:bos>) ?{_ROLE}"
    rf"|[<\[][|｜]{_ROLE}(?:_TOKEN)?[|｜][>\]]|\[/?INST\])"
)
_BARE_HEADER = r"(?m)(^(?:system|user|assistant|model)\n|\b(?:USER|User|ASSISTANT|Assistant):)"
_MODEL_SPEAKS = "(?i)assistant|model|chatbot|/inst"

# <s>...</s> is HTML's strikethrough if it has text beside it or holds a price. A decoder's encloses it all.
_ELEMENT = "<s>(?:(?!</?s>).)+</s>"
_STRUCK = (
    rf"(?<=[^\s>\]]){_ELEMENT}|(?<=[^\s>\]] ){_ELEMENT}|{_ELEMENT}(?=\s*(?!{_TOKEN})\S)|<s>[$€£¥][\d.,]+</s>"
)
# This is put inside a tag that must be kept, to hide it from the patterns. Checked input never contains it.
_SHIELD = "\ud800"


def without_special_tokens(text: str) -> str:
    """Remove special tokens, and all of a conversation but the model's last answer."""
    # Captioning models after the Keras tutorial write these two as words.
    text = re.sub(r"(?s)\Astartseq (.*?)(?: endseq\b.*)?\Z", r"\1", text)
    shielded = _shielded(text)
    if not re.search(rf"{_TOKEN}|\A{NLLB_TAG} ", shielded):
        return text
    pieces = re.split(_END_OF_TURN, _models_turn(shielded, _HEADER))
    answer = next(filter(None, (re.sub(_SPECIAL_RUN, " ", piece).strip() for piece in pieces)), "")
    return re.sub(_LANGUAGE_TAG, "", answer).replace(_SHIELD, "")


def last_answer(text: str) -> str:
    """Return the model's last turn, if the text is a conversation whose roles are plain words."""
    return _models_turn(text, _BARE_HEADER).strip() if BARE_CONVERSATION.match(text) else text


def without_reasoning(text: str) -> str:
    """Remove reasoning, and keep only the last tagged answer if there is one."""
    # A prompt may name the tags too.
    turn = _models_turn(_shielded(text), _HEADER)
    if not _has_reasoning(turn):
        return text
    *closed, last = re.split(_CLOSES_THOUGHT, turn)
    outside = []
    for piece in closed:
        before, *opened = re.split(_OPENS_THOUGHT, piece, maxsplit=1)
        # Many chat templates open the block in the prompt.
        outside.append(before if opened else "")
    # A block that never closes was cut off by the length limit, and holds no answer.
    rest = " ".join([*outside, re.split(_OPENS_THOUGHT, last, maxsplit=1)[0]])
    answer = re.split(f"<(?:{_OPENS_ANSWER})", rest)[-1]
    return re.split(f"<(?:{_CLOSES_ANSWER})", answer, maxsplit=1)[0].strip().replace(_SHIELD, "")


def _has_reasoning(text: str) -> bool:
    """A tag that could be plain XML counts only if it starts the text, or ends it as its only element."""
    if re.search(f"(?!</?(?:{_THOUGHT}|{_ANSWER})>)(?:{_REASONING_TAG})", text):
        return True
    text = re.sub(_SPECIAL_RUN, "", text).strip()
    ends_in_answer = text.count("</") == 1 and re.search(rf"</{_ANSWER}>\Z", text)
    return bool(ends_in_answer or re.match(_REASONING_TAG, text))


def _models_turn(text: str, header: str) -> str:
    first, *turns = re.split(header, text)
    by_model = [bool(re.search(_MODEL_SPEAKS, each)) for each in turns[::2]]
    # Text just before the model's header is a prompt. Any other text before the first header is the answer.
    is_prompt = turns and by_model[0] and not re.search(_END_OF_TURN, first)
    if not turns or (not is_prompt and re.sub(_SPECIAL_RUN, "", first).strip()):
        return first
    answers = [said for said, is_answer in zip(turns[1::2], by_model, strict=True) if is_answer]
    return answers[-1] if answers else " ".join(turns[1::2])


def _shielded(text: str) -> str:
    """Hide the tags that belong to the text: markup, List<Pad>, placeholders, and tokens named in prose."""
    if re.search(_STRUCK, text):
        text = re.sub(_ELEMENT, lambda struck: struck[0].replace("s>", f"{_SHIELD}s>"), text)
    any_tag = f"{_TOKEN}|{_REASONING_TAG}"
    is_decoded = re.match(rf"\s*(?:{any_tag})", text)
    elements = set(re.findall(rf"</(?!s>|{_THINK}>|{_THOUGHT}>|{_ANSWER}>)(\w+)>", text))
    if not is_decoded and not re.match("USER:|User:", text):
        elements |= {"image", "start", "end"} if "<start>" in text else {"image"}

    def shield(tag: re.Match[str]) -> str:
        name, before = tag[0][1:-1], text[max(tag.start() - 2, 0) : tag.start()]
        is_type = before[-1:].isalnum() and (name == "s" or (name[0].isupper() and name[1:].islower()))
        is_spoken_of = not is_decoded and _is_in_a_sentence(before, name, text[tag.end() : tag.end() + 2])
        return tag[0][0] + _SHIELD + tag[0][1:] if name in elements or is_type or is_spoken_of else tag[0]

    return re.sub(any_tag, shield, text)


def _is_in_a_sentence(before: str, name: str, after: str) -> bool:
    starts_another = name.startswith("/") and after[1:].isupper()
    is_inside = re.search(r"""(?:[\w,] |[(`'"“])\Z""", before) and re.match(r""" \w|[-.,;:?!)`'"”]""", after)
    return bool(is_inside) and not starts_another

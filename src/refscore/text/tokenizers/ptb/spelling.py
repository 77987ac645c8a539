"""How the Java tokenizer respells what it has matched."""

import re

# The marks that pair up into one token. The low and reversed double ones keep their spelling.
QUOTES = "`‘‛‹\x91’›\x92“«\x93”»\x94‚„‟"

SIGNS = {
    "(": "-LRB-",
    ")": "-RRB-",
    "[": "-LSB-",
    "]": "-RSB-",
    "{": "-LCB-",
    "}": "-RCB-",
    "¢": "cents",
    "£": "#",
    "¼": "1/4",
    "½": "1/2",
    "¾": "3/4",
    "⅓": "1/3",
    "⅔": "2/3",
    "…": "...",
    **dict.fromkeys("€¤₠\x80", "$"),
    **dict.fromkeys("–—―\x96\x97", "--"),
}

_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&md;": "--", "&mdash;": "--", "&ndash;": "--"}
_ASCII_QUOTES = str.maketrans(
    {
        **dict.fromkeys("‘‛‹\x91", "`"),
        **dict.fromkeys("’›\x92", "'"),
        **dict.fromkeys("“«\x93", "``"),
        **dict.fromkeys('"”»\x94', "''"),
    }
)
_AMPERSAND = re.compile("&amp;", re.IGNORECASE)


def dropped(_: str) -> str:
    return ""


def as_sign(text: str) -> str:
    return SIGNS.get(text) or _ENTITIES[text.lower()]


def as_dash(hyphens: str) -> str:
    return "--" if len(hyphens) in (3, 4) else hyphens


def as_ellipsis(_: str) -> str:
    return "..."


def as_quotes(text: str) -> str:
    # The jar recognises these entities in any letter case, but respells only the lower-case ones.
    return text.replace("&apos;", "'").replace("&quot;", '"').translate(_ASCII_QUOTES)


def as_plain_ampersand(text: str) -> str:
    return _AMPERSAND.sub("&", text)


def without_soft_hyphens(text: str) -> str:
    return text.replace("\xad", "")


def with_hard_spaces(text: str) -> str:
    return text.replace(" ", "\xa0")


def with_named_brackets(text: str) -> str:
    return with_hard_spaces(text).replace("(", SIGNS["("]).replace(")", SIGNS[")"])

"""What counts as a token, and how it is spelled.

At each place in a text every rule is tried. The longest match wins, and the earlier rule wins a tie, so the
order of `RULES` matters. Patterns see the text's shape (see `characters.shape_of`).
"""

import re
from collections.abc import Callable, Iterable
from string import ascii_letters, ascii_uppercase, digits

from refscore.text.tokenizers.ptb.characters import DIGIT, LETTER, MARK, NAMED_SYMBOLS, SYMBOL
from refscore.text.tokenizers.ptb.words import (
    ABBREVIATIONS,
    APOSTROPHE_WORDS,
    FILE_EXTENSIONS,
    FUSED_WORDS,
    NUMBER_LABELS,
    SENTENCE_OPENERS,
    STATES,
    TITLES,
    US_PREFIXES,
)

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


# These respell a token as the Java tokenizer does.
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


class Rule:
    """One kind of token.

    Args:
        starts: The characters that a match can start with.
        pattern: Its one capturing group, if it has one, is context: that counts towards the length of the
            match, but is left in the text for the next token.
        spell: Turns the matched text into the token.
        reach: For a pattern that can read far and then fail. Where it fails, it is known to fail throughout
            what `reach` matches there, and is not tried again. This keeps the time linear.
    """

    def __init__(
        self, starts: str, pattern: str, spell: Callable[[str], str] = str, reach: str | None = None
    ) -> None:
        self.starts = starts
        self.match = re.compile(pattern).match
        self.spell = spell
        self.reach = re.compile(reach).match if reach else None


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words, in any letter case."""
    return "(?i:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"


def _any_capitalised(words: Iterable[str]) -> str:
    return "(?=[A-Z])" + any_of(words)


# Sets of characters, to be used as `starts` or inside square brackets.
SPACES = " \t\n\xa0\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_LETTERS = ascii_letters + LETTER
_DIGITS = digits + DIGIT
_ASCII_ALNUM = ascii_letters + digits
_ALNUM = _LETTERS + _DIGITS
_WORD_STARTS = _LETTERS + MARK + "\xad&"
_APOSTROPHES = "'’\x92&"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"

_SPACE = f"[{SPACES}]"
_LETTER = f"[A-Za-z{LETTER}]"
_DIGIT = f"[0-9{DIGIT}]"
_LETTER_OR_DIGIT = f"[A-Za-z0-9{LETTER}{DIGIT}]"
_ACCENT_ENTITY = "&(?i:[aeiou](?:acute|grave|uml));"
_WORD_LETTER = f"(?:[A-Za-z{LETTER}{MARK}\xad]|{_ACCENT_ENTITY})"
_WORD_CHARACTER = f"(?:[A-Za-z0-9{LETTER}{MARK}{DIGIT}\xad]|{_ACCENT_ENTITY})"
_WORD = f"{_WORD_LETTER}{_WORD_CHARACTER}*(?:[.!?]{_WORD_LETTER}{_WORD_CHARACTER}*)*"

_APOSTROPHE = "(?:['’\x92]|(?i:&apos;))"
_LOOSE_APOSTROPHE = "(?:['’\x92`‘‛\x91]|(?i:&apos;))"
_CLITIC = f"{_APOSTROPHE}(?i:[smd]|re|ve|ll)"
_NEGATION = f"[nN]{_LOOSE_APOSTROPHE}[tT]"

_INITIALS = r"[A-Za-z](?:\.[A-Za-z])+"
_COMPOUND_PART = f"(?:[dloDLO]{_LOOSE_APOSTROPHE}{_LETTER_OR_DIGIT})?{_LETTER_OR_DIGIT}+"
_COMPOUND = f"{_COMPOUND_PART}(?:[-_\u058a\u2010\u2011]{_COMPOUND_PART})*"
_DOTTED_HEAD = "[A-Za-z0-9][A-Za-z0-9.,\xad]*"
_DOTTED_COMPOUND = rf"{_DOTTED_HEAD}(?:-(?:{_INITIALS}\.|[A-Za-z0-9\xad]+))+"
_SLASH_PART = "[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}"
_COMPANY = "[A-Z]+(?:(?:(?i:&amp;)|[+&])[A-Z]+)+"
_STOP_INSIDE_SENTENCE = r"\.([,;:、])"
_ABBREVIATION = rf"(?:{any_of(ABBREVIATIONS)}|{_any_capitalised(STATES)}|[pP][pP]?[tT][ey][sS]?)\."
_FILE_STEM = rf"{_WORD_CHARACTER}+(?:\.{_WORD_CHARACTER}+)*"

_TAG_NAME = "[A-Za-z][A-Za-z0-9_:.-]*"
_TAG_ATTRIBUTE = f""" +{_TAG_NAME}(?: *= *(?:"[^"]*"|'[^']*'))?"""
_ELEMENT = f"<(?:{_TAG_NAME}(?:{_TAG_ATTRIBUTE})* *(?:/ *)?|/{_TAG_NAME} *)>"
_DECLARATION_HEAD = "<[!?][A-Za-z-][^>\n]*"

_NOT_IN_URL = r' \t\n"<>|()'
_URL_END = f"[^{_NOT_IN_URL}{{}}.!?,-]"
# The jar wants two characters of an address, and counts one beyond U+FFFF, such as an emoji, as two.
_WIDE = "[\U00010000-\U0010ffff]"
_URL_PATH = f"(?:/(?:[^{_NOT_IN_URL}]+{_URL_END}|{_WIDE}))?"
_WWW_LABEL = f"[^{_NOT_IN_URL}{{}}.!?,]+"
# The range ",-_" takes in capitals and digits, so "bbc.com/news" is one token and "BBC.com/news" is three.
_DOMAIN_LABEL = f"[^{_NOT_IN_URL}{{}}`'!$,-_]+"
_EMAIL_HEAD = f"(?:<|(?i:&lt;))?[A-Za-z0-9][^{_NOT_IN_URL}{{}}\xa0]*"
_EMAIL_LABEL = f"[^{_NOT_IN_URL}{{}}\xa0.]+"

_EYE = "[-^x=~<>']"

# For the rule that can start with almost any character.
ANY_OTHER = ""

RULES = [
    Rule("<", _ELEMENT, with_hard_spaces),
    Rule("<", _DECLARATION_HEAD + ">", with_hard_spaces, reach=_DECLARATION_HEAD),
    Rule("&", "(?i:&(?:amp|lt|gt|md|mdash|ndash);)", as_sign),
    Rule("&", "(?i:&(?:ht|tl|ur|lr|qc|ql|qr|odq|cdq|#[0-9]+);)"),
    # Words, and what is cut from them.
    Rule("cglwCGLW", f"(?={any_of(FUSED_WORDS)})...((?i:not|na|ta|me))"),
    Rule("'", "'[tT]((?i:is|was))"),
    Rule(_WORD_STARTS, f"{_WORD}({_CLITIC})", without_soft_hyphens),
    Rule(ascii_letters + "\xad", f"[A-Za-z\xad]*[A-MO-Za-mo-z]\xad*({_NEGATION})", without_soft_hyphens),
    Rule(_WORD_STARTS, _WORD, without_soft_hyphens),
    # Words that keep their apostrophe: 'n', '90s, M'Baye, ma'am.
    Rule(_APOSTROPHES, f"{_APOSTROPHE}(?i:n{_APOSTROPHE}?|em|till?|cause|[2-9]0s)"),
    Rule("djlosDJLOS", f"(?i:[djl]|ol|dunkin|somethin){_APOSTROPHE}"),
    Rule("yY", f"[yY]{_APOSTROPHE}({_LETTER})"),
    Rule(ascii_uppercase + "n", f"[A-HJ-XZn]{_LOOSE_APOSTROPHE}{_LETTER}{{2,}}"),
    Rule(_LETTERS, f"{_LETTER}+[aeiouyAEIOUY]{_LOOSE_APOSTROPHE}[aeiouA-Z]{_LETTER}*"),
    Rule("celnosCELNOS", f"{any_of(APOSTROPHE_WORDS)}|(?i:o{_LOOSE_APOSTROPHE}o|c{_APOSTROPHE}est)"),
    # Addresses.
    Rule("hH", f"(?i:https?)://(?:[^{_NOT_IN_URL}{{}}]+{_URL_END}|{_WIDE})"),
    Rule(
        "wW",
        rf"(?i:www)\.(?:{_WWW_LABEL}\.)+[A-Za-z]{{2,4}}{_URL_PATH}",
        reach=rf"(?i:www)(?:\.{_WWW_LABEL})+",
    ),
    Rule(
        ANY_OTHER,
        rf"(?:{_DOMAIN_LABEL}\.)+(?i:com|net|org|edu){_URL_PATH}",
        reach=rf"{_DOMAIN_LABEL}(?:\.{_DOMAIN_LABEL})*",
    ),
    Rule(_ASCII_ALNUM + "<&", rf"{_EMAIL_HEAD}@{_EMAIL_LABEL}(?:\.{_EMAIL_LABEL})*>?", reach=_EMAIL_HEAD),
    Rule("@#", f"@[A-Za-z_][A-Za-z0-9_]*|#{_WORD_LETTER}+"),
    Rule(_APOSTROPHES, f"{_CLITIC}([^A-Za-z])", as_quotes),
    Rule("nN", f"{_NEGATION}([^A-Za-z])", as_quotes),
    # Dates, numbers and fractions.
    Rule(_DIGITS, f"{_DIGIT}{{1,2}}[-/]{_DIGIT}{{1,2}}[-/]{_DIGIT}{{2,4}}"),
    Rule(
        _DIGITS + "-+.:,\xad\u066b\u066c",
        f"[-+]?(?:{_DIGIT}*(?:[.:,\xad\u066b\u066c]{_DIGIT}+)+|{_DIGIT}+)",
        without_soft_hyphens,
    ),
    Rule("⁺⁻₊₋" + _SUPERSCRIPTS + _SUBSCRIPTS, f"[⁺⁻₊₋]?(?:[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+)"),
    Rule(_DIGITS, rf"(?:{_DIGIT}{{1,4}}[- \xa0])?{_DIGIT}{{1,4}}(?:\\?/|⁄){_DIGIT}{{1,4}}", with_hard_spaces),
    Rule(
        "-acfpsACFPS", r"(?i:-[lr][rcs]b-|pro-|anti-|s&(?:amp;)?(?:p-500|ls)|c\+\+|[cf]#)", as_plain_ampersand
    ),
    Rule(_ASCII_ALNUM, rf"{_SLASH_PART}(?:\\?/{_SLASH_PART}){{1,2}}"),
    Rule(ascii_uppercase, r"[A-Z]+\$"),
    # Abbreviations. Before a new sentence the jar repeats the full stop of some, but COCO drops the repeat.
    Rule(ascii_letters, _ABBREVIATION + r"([\s\S]{2})"),
    Rule(
        ascii_letters,
        rf"[A-Za-z](\.{_SPACE}+(?:{_any_capitalised(SENTENCE_OPENERS)}|{_ELEMENT}){_SPACE})",
    ),
    Rule(
        ascii_letters,
        rf"[A-Za-z](\.{_SPACE}+{_DECLARATION_HEAD}>{_SPACE})",
        reach=rf"[A-Za-z]\.{_SPACE}+{_DECLARATION_HEAD}",
    ),
    Rule(ascii_letters, rf"(?:{_INITIALS}|{any_of(TITLES)}|[mM][ft][gG]|[A-Za-z])\."),
    Rule(ascii_letters, rf"(?:{any_of(US_PREFIXES)}-(?i:u\.s)|(?i:u\.s\.-u\.(?:k|s\.s\.r)))({_SPACE})"),
    Rule("acfnopACFNOP", rf"{any_of(NUMBER_LABELS)}\.({_SPACE}?{_DIGIT})"),
    Rule(_WORD_STARTS, _WORD + _STOP_INSIDE_SENTENCE, without_soft_hyphens),
    Rule(_ASCII_ALNUM, _DOTTED_COMPOUND + _STOP_INSIDE_SENTENCE, without_soft_hyphens, reach=_DOTTED_HEAD),
    Rule(_ALNUM, _COMPOUND + _STOP_INSIDE_SENTENCE),
    Rule(ascii_uppercase, _COMPANY + _STOP_INSIDE_SENTENCE, as_plain_ampersand),
    Rule(_APOSTROPHES, f"{_APOSTROPHE}[0-9]{{2}}({_SPACE})"),
    Rule(
        _WORD_STARTS + _DIGITS, rf"{_FILE_STEM}\.{any_of(FILE_EXTENSIONS)}([{SPACES}.,!?])", reach=_FILE_STEM
    ),
    # Telephone numbers.
    Rule(
        digits + "(+",
        r"(?:\([0-9]{2,3}\)[ \xa0]?|\+{0,2}(?:[0-9]{2,4}[- \xa0]){1,2})[0-9]{3,4}[- \xa0]?[0-9]{3,5}",
        with_named_brackets,
    ),
    Rule(digits + "+", r"(?:\+{0,2}[0-9]{2,4}\.)?[0-9]{2,4}\.[0-9]{3,4}\.[0-9]{3,5}"),
    # Emoticons.
    Rule("<>:;=", r"[<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]]([^A-Za-z0-9])", with_named_brackets),
    Rule(
        "-^x=~<>'(", rf"{_EYE}_{_EYE}|\((?:{_EYE}[_.]?{_EYE}|[\^x=~<>']-[\^x=~<>'`])\)", with_named_brackets
    ),
    # Compounds.
    Rule(_ASCII_ALNUM, _DOTTED_COMPOUND, without_soft_hyphens, reach=_DOTTED_HEAD),
    Rule(_ALNUM, _COMPOUND),
    Rule(ascii_uppercase, _COMPANY, as_plain_ampersand),
    # Quotation marks. COCO drops opening and closing ones alike, so straight ones are all spelt as closing.
    Rule("'", "'([A-Za-z][^ \t\n\xa0])"),
    Rule(_APOSTROPHES, _CLITIC, as_quotes),
    Rule("nN", _NEGATION, as_quotes),
    Rule("'\"&", "''?|\"|(?i:&apos;|&quot;)", as_quotes),
    Rule(QUOTES, f"[{QUOTES}]{{1,2}}", as_quotes),
    # Punctuation and symbols.
    Rule(".", r"\.{3,5}|(?:\.[ \xa0]){2,4}\.", as_ellipsis),
    Rule("-", "-+", as_dash),
    Rule("!?*_#@<>\\", r"[!?]+|\*+|_+|#+|@+|<<|>>|(?:\\\*){1,3}"),
    Rule("".join(SIGNS), ".", as_sign),
    Rule("$%&+,./:;<=>\\^|~⁄" + SYMBOL + NAMED_SYMBOLS, "."),
    Rule(SPACES + "&", f"{_SPACE}+|(?i:&nbsp;)", dropped),
]

"""What a chat model says to its reader before and after the answer."""

import re

_AGREES = "(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright)[!,.]"
_OFFERS = r"I(?: can|['’]d be happy to| would be happy to) help[^.!\n]{0,40}[.!]"
_HERE_IS = (
    "(?:here(?:['’]s| is| are| it is| you go)|below is|the following is|hier ist|voici|aquí (?:está|tienes))"
)
_TASK = (
    "(?:caption|translat|summar|descri|answer|version|paraphras|rewrit"
    "|übersetzung|zusammenfassung|tradu|résumé|resumen)"
)
_CLAUSE = r"[^:：\n]{0,120}"
# "Here is the problem:" and "Sure, I will come." may be the text itself.
_PREAMBLE = re.compile(
    rf"(?i)\s*(?:{_AGREES}\s+(?:{_OFFERS}\s+)?{_HERE_IS}{_CLAUSE}(?::|\.\n)|{_AGREES}\s+{_OFFERS}"
    rf"|{_HERE_IS}{_CLAUSE}{_TASK}{_CLAUSE}(?::|\.\n)|(?:the )?(?:caption|translation|summary)(?: is)?:"
    rf"|(?:(?:好的|当然)[，！。]\s*)?(?:以下是|下面是){_CLAUSE}(?:翻译|译文|摘要|总结|描述){_CLAUSE}[:：])"
    r"\s*(?=\S)"
)
_SIGN_OFF = re.compile(
    r"([.!?\n\"”。])\s{0,9}(?:(?:I h|H)ope (?:this|that) helps|Would you like me to|Feel free to ask"
    r"|(?:Please l|L)et me know if you(?:['’]d like| would like| need| want| have any)"
    r"|Is there anything else)[^\n]{0,200}\Z"
)


def has_preamble(text: str) -> bool:
    """Whether the text has a preamble or a sign-off."""
    return bool(_PREAMBLE.match(text) or _SIGN_OFF.search(text.rstrip()[-250:]))


def without_preamble(text: str) -> str:
    """Remove a preamble and a sign-off, and then any quotation marks around the answer."""
    if not has_preamble(text):
        return text
    answer = _SIGN_OFF.sub(r"\1", text[found.end() :] if (found := _PREAMBLE.match(text)) else text)
    return re.sub(r'\A["“]([^"“”]*)["”]\Z', r"\1", answer.strip())

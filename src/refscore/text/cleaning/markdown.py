"""Markdown around plain text. A Markdown parser would also rewrite text that only resembles it."""

import re

# Two stars are not bold in 2**3, in a path, in **kwargs or in a censored word.
_BOLD = (
    r"\*\*(?<![A-Za-z\d)\]/]\*\*)(?=[^\s*/]|\*\w)((?:[^*\n]|\*(?!\*)|\*(?=\*\*)){1,4000}?)"
    r"(?<=[^\s(/])\*\*(?![\d*])(?!(?<=,\*\*)\w)"
)
_LINK = r"\[([^\[\]\n]{1,500})\]\(https?://[^\s()]{1,2000}\)"
_CODE = r"`(?<![\w`]`)(?=[^\s`])([^`\n]{1,2000})(?<=\S)`(?!`)"

#: Each pattern starts with one fixed character. Bullets, single stars and "# tag" do not prove Markdown.
MARKDOWN = ("```", _CODE, _BOLD, _LINK, r"#(?<![^\n]#)(?:#{1,5} [^\Wa-z]| \w[^\n#]*\n\s*\S)")

_FENCE = r"```+(?:[\w+#-]* *\r?\n)?"
# Gigaword writes a number as ##, and a line with several # is hashtags.
_HEADING = r"(?m)^(?:#{2,6} +(?=[^a-z ])|# +(?=[^\sa-z\d][^\n#]*$))"
_LINE_MARK = r"(?m)^ {0,8}(?:[-*+•>] +|[-*_]{3,} *$)"
# One word between double underscores is a name, such as __init__.
_EMPHASIS = r"(?<![\w*)\]/])(\*|_|__(?=[^\s_]+ ))(?=[^\s*_./])([^*_\n]{1,2000})(?<=\S)\1(?![\w*])"
_DIFF = r"(?m)^@@ -\d"


def has_markdown(text: str) -> bool:
    """Whether the text has a mark that plain text would not."""
    return bool(re.search("|".join(MARKDOWN), text))


def without_markdown(text: str) -> str:
    """Remove fences, headings, bullets, emphasis and link targets. Code stays as it is."""
    pieces = re.split(_FENCE, text)
    # In a text of one line, a leading dash marks speech and is not a bullet.
    pieces[::2] = [_plain(piece, has_lines="\n" in text.strip()) for piece in pieces[::2]]
    return "".join(pieces).strip()


def _plain(text: str, *, has_lines: bool) -> str:
    if re.search(_DIFF, text):
        return text
    text = re.sub(_HEADING, "", text)
    if has_lines:
        text = re.sub(_LINE_MARK, "", text)
    text = re.sub(_EMPHASIS, r"\2", re.sub(_BOLD, r"\1", text))
    return re.sub(_CODE, r"\1", re.sub(_LINK, r"\1", text))

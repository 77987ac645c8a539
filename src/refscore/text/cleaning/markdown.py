"""Markdown around plain text. A Markdown parser would also rewrite text that only resembles it."""

import re

# Stars inside a word hide its letters.
_BOLD = r"\*\*(?<![A-Za-z]\*\*)(?=[^\s*])((?:[^*\n]|\*(?!\*)){1,4000})(?<=\S)\*\*"
_LINK = r"\[([^\[\]\n]{1,500})\]\(https?://[^\s()]{1,2000}\)"
_CODE = r"`(?<![\w`]`)(?=[^\s`])([^`\n]{1,2000})(?<=\S)`(?!`)"

#: Each pattern starts with one fixed character. Bullets, single stars and "# tag" are plain text too.
MARKDOWN = ("```", _CODE, _BOLD, _LINK, r"#(?<![^\n]#)(?:#{1,5} \w| \w[^\n#]*\n\s*\S)")

_FENCE = re.compile(r"```+(?:[\w+#-]* *\r?\n)?")
_HEADING = re.compile(r"^#{1,6} +", re.MULTILINE)
_LINE_MARK = re.compile(r"^ {0,8}(?:[-*+•>] +|[-*_]{3,} *$)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*|__?)(?=[^\s*_])([^*_\n]{1,2000})(?<=\S)\1(?![\w*])")


def without_markdown(text: str) -> str:
    """Remove fences, headings, bullets, emphasis and link targets, and keep their words."""
    text = _HEADING.sub("", _FENCE.sub("", text)).strip()
    if "\n" in text:  # A dash before a lone line marks speech.
        text = _LINE_MARK.sub("", text)
    text = _EMPHASIS.sub(r"\2", re.sub(_BOLD, r"\1", text))
    return re.sub(_CODE, r"\1", re.sub(_LINK, r"\1", text)).strip()

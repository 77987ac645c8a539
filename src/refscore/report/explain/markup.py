"""Building HTML in which users' text stays text: a plain string is always escaped, and only `Html` is not."""

import html
import re
from collections.abc import Iterable, Sequence

# Browsers drop or hide control characters, which would make different tokens look alike.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_CONTROL_PICTURES = 0x2400


class Html(str):
    """Markup that is safe to put in a page as it is."""


def join(parts: Iterable[str], separator: str = "") -> Html:
    """Put text and markup end to end."""
    return Html(_escape(separator).join(map(_escape, parts)))


def tag(name: str, /, *children: str, **attributes: object) -> Html:
    """Return an element. `class_` and `text_anchor` stand for class and text-anchor; None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(_attribute(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def table(head: Sequence[str], rows: Iterable[Sequence[str]], class_: str | None = None) -> Html:
    """Return a table that scrolls sideways where the page is too narrow for it."""
    heading = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", heading, body, class_=class_), class_="scroll")


def lines(labelled: Iterable[tuple[str, str]]) -> Html:
    """Return texts one below another, each beside its label."""
    return tag("dl", *(join([tag("dt", label), tag("dd", text, dir="auto")]) for label, text in labelled))


def marked(tokens: Sequence[str], classes: Sequence[str]) -> Html:
    """Return tokens in a row, each with its class."""
    if not tokens:
        return tag("span", "(no tokens)", class_="quiet")
    pairs = zip(tokens, classes, strict=True)
    return join((tag("span", token, class_=f"token {class_}".strip()) for token, class_ in pairs), " ")


def note(*children: str) -> Html:
    """Return a remark in small print."""
    return tag("p", *children, class_="note")


def equation(*terms: str) -> Html:
    """Return one line of a formula, such as its name, its symbols, this example's numbers and the result."""
    first, *steps, last = terms
    rest = (tag("span", "= ", term) for term in (*steps, tag("b", last)))
    return tag("p", join([tag("span", first), *rest], " "), class_="equation")


def legend(*entries: tuple[str, str]) -> Html:
    """Return a key to the colours, from pairs of a meaning and a class."""
    return note(marked(*zip(*entries, strict=True)))


def _escape(text: str) -> str:
    if isinstance(text, Html):
        return text
    return _CONTROL.sub(lambda match: chr(_CONTROL_PICTURES + ord(match[0])), html.escape(text))


def _attribute(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)

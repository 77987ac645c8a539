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
    """Return a table whose cells wrap. On a phone, one of class "stacking" has a block for each row."""
    heading = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in head)))
    labels = head if "stacking" in (class_ or "") else [None] * len(head)
    cells = (
        (tag("td", cell, data_label=label) for cell, label in zip(row, labels, strict=True)) for row in rows
    )
    return tag("table", heading, tag("tbody", *(tag("tr", *row) for row in cells)), class_=class_)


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


def reason(text: str) -> Html:
    """Return the sentence that says why a score is 0, or would be."""
    return tag("p", text, class_="reason")


def alert(message: str, kind: str = "warning") -> Html:
    """Return a warning or an error."""
    return tag("p", message, class_=f"alert {kind}", role="alert")


def scrolling(content: Html, width: float) -> Html:
    """Return something of this many pixels, which scrolls sideways and says so where the page is narrower."""
    hint = tag("div", "Scroll sideways for more →", class_="scroll-hint", style=f"--width:{width:.0f}px")
    return tag("div", hint, tag("div", content, class_="scroll", tabindex=0))


def excerpt(text: str, length: int = 300) -> str:
    """Return the start of a long text."""
    return text if len(text) <= length else f"{text[:length]}…"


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

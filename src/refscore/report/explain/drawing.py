"""The few SVG shapes that the views are drawn with."""

import unicodedata

from refscore.report.explain.markup import Html, scrolling, tag

BOX_HEIGHT = 24.0
# The style sheet sets drawings in a monospace font of 13 px, so that widths can be known without a browser.
_NARROW, _WIDE = 7.9, 14.0
_PADDING = 7.0


def box_width(text: str) -> float:
    """Return the width of the box that holds `text`."""
    widths = (_WIDE if unicodedata.east_asian_width(character) in "WF" else _NARROW for character in text)
    return sum(widths) + 2 * _PADDING


def box(text: str, left: float, middle: float, class_: str, radius: float = 4) -> Html:
    """Draw `text` in a box, given its left edge and the height of its centre."""
    width = box_width(text)
    return tag(
        "g",
        tag("rect", x=left, y=middle - BOX_HEIGHT / 2, width=width, height=BOX_HEIGHT, rx=radius),
        tag("text", text, x=left + width / 2, y=middle + 4.5, text_anchor="middle"),
        class_=f"box {class_}".strip(),
    )


def curve(start: tuple[float, float], end: tuple[float, float], class_: str, *, down: bool = False) -> Html:
    """Join two points by a line that leaves and arrives level or, if `down`, upright."""
    (x1, y1), (x2, y2) = start, end
    x, y = (x1 + x2) / 2, (y1 + y2) / 2
    bends = f"{x1:.1f} {y:.1f} {x2:.1f} {y:.1f}" if down else f"{x:.1f} {y1:.1f} {x:.1f} {y2:.1f}"
    return tag("path", d=f"M{x1:.1f} {y1:.1f}C{bends} {x2:.1f} {y2:.1f}", class_=f"link {class_}")


def picture(shapes: list[Html], width: float, height: float, description: str) -> Html:
    """Return a drawing at its natural size, which scrolls sideways where the page is too narrow."""
    drawing = tag("svg", *shapes, width=width, height=height, role="img", aria_label=description)
    return scrolling(drawing, width)

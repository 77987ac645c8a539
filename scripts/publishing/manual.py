"""The parts of the manual that a published card carries, since a Space has no docs folder to link to."""

import re

from publishing.checkout import ROOT, BuildError, extras, read

#: Each section's heading, by the link to it.
SECTIONS = {
    "docs/python.md#tokenizers": "Tokenizers",
    "docs/input.md#text-without-spaces": "Text without spaces",
    "docs/input.md#what-is-repaired": "What is repaired",
    "docs/input.md#cleaning": "Cleaning",
}
#: Every metric repairs and cleans its input.
ALWAYS = ("docs/input.md#what-is-repaired", "docs/input.md#cleaning")

_EXAMPLE = re.compile(r":?\n\n(?:<!--.*?-->\n)?```.*?^```", re.DOTALL | re.MULTILINE)


def section(link: str) -> str:
    """Return a section without its examples, which need the refscore package."""
    file, heading = link.partition("#")[0], f"## {SECTIONS[link]}\n"
    _, found, rest = read(ROOT / file).partition(f"\n{heading}")
    if not found:
        raise BuildError(f"{file} has no section {SECTIONS[link]!r}, which the cards carry.")
    text = _EXAMPLE.sub(lambda match: "." * match[0].startswith(":"), rest.partition("\n## ")[0])
    return f"{heading}{text.rstrip()}\n\n"


def extras_section(card: str) -> str:
    """Return a section that says how to install each extra that a card names, without refscore."""
    phrases = re.findall(r"extras?(?:(?:,|\s+or|\s+and)?\s+`\w+`)+|`\w+`\s+extra", card)
    named = set(re.findall(r"`(\w+)`", " ".join(phrases)))
    rows = [
        f"| `{name}` | `pip install {_quoted(lines)}` |\n"
        for name, lines in extras().items()
        if name in named
    ]
    head = "## Extras\n\nAn extra is a set of packages that only some options need.\n\n"
    return f"{head}| Extra | How to install it |\n|---|---|\n{''.join(rows)}\n" if rows else ""


def _quoted(requirements: list[str]) -> str:
    """Leave out the lower limits on versions, which a new installation meets."""
    plain = (line.partition(">=")[0] for line in requirements)
    return " ".join(f'"{line}"' if "<" in line else line for line in plain)

"""The page of a static Space: the card, with examples that the scorer has worked and explained."""

import html
import re
import sys

import yaml

from publishing.card import Address
from publishing.checkout import BuildError

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.55 system-ui, sans-serif; max-width: 56rem; margin: 0 auto; padding: 1rem 1rem 3rem; }}
:root {{ color-scheme: light dark; }}
.card code {{ font-size: 0.88em; }}
.card pre {{ background: #8881; padding: 0.8rem 1rem; border-radius: 6px; white-space: pre-wrap; }}
.card table {{ display: block; overflow-x: auto; border-collapse: collapse; }}
.card th, .card td {{ border-bottom: 1px solid #8884; padding: 0.3rem 0.7rem; text-align: left; }}
.card :is(p, li, pre) code {{ overflow-wrap: anywhere; }}
nav {{ display: flex; flex-wrap: wrap; gap: 0.2rem 1.2rem; }}
.card img {{ max-width: 100%; }}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def static_page(card: str, address: Address) -> str:
    """Return index.html. The examples come after the card's first section."""
    try:
        from markdown_it import MarkdownIt
    except ModuleNotFoundError:
        raise BuildError('A static page needs the package\'s libraries: pip install ".[publish]"') from None

    _, front, body = card.split("---\n", 2)
    rendered = MarkdownIt("commonmark").enable("table").render(body)
    # The blank line that ends an example is there only for doctest.
    rendered = rendered.replace("\n\n</code></pre>", "</code></pre>")
    # The Hub shows the page in a frame, and its own pages refuse to be shown in one.
    rendered = re.sub(r'<a (?=href="http)', '<a target="_blank" ', rendered)
    rendered = re.sub(r"<(h[2-4])>(.*?)</\1>", _with_anchor, rendered)
    introduction, first, *rest = (
        f'<div class="card">{part}</div>' for part in re.split("(?=<h2 )", rendered)
    )
    sections = "\n".join([first, _examples(address), *rest])
    links = [f'<a href="#{id}">{text}</a>' for id, text in re.findall('<h2 id="(.*?)">(.*?)</h2>', sections)]
    title = html.escape(str(yaml.safe_load(front)["title"]))
    return _PAGE.format(title=title, body=f"{introduction}<nav>{''.join(links)}</nav>{sections}")


def _with_anchor(heading: re.Match[str]) -> str:
    words = re.sub(r"<[^>]*>|&\w+;|[^\w -]", "", heading[2]).lower()
    return f'<{heading[1]} id="{words.replace(" ", "-")}">{heading[2]}</{heading[1]}>'


def _examples(address: Address) -> str:
    from refscore._runtime.errors import RefscoreError

    try:
        from refscore.demo.app import find_demo
        from refscore.demo.static import STYLE, worked_examples

        examples = worked_examples(find_demo(address.metric), address.repo_id)
        return f"<style>{STYLE}</style>\n{examples}"
    except (OSError, ImportError, RefscoreError) as error:
        print(
            f"note: the page of {address.name} has no examples: {' '.join(str(error).split())}",
            file=sys.stderr,
        )
        return ""

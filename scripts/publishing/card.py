"""From a model card in the checkout to a Space's README."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

import yaml

from publishing import manual
from publishing.checkout import BuildError

#: The Gradio that Spaces run. A test holds it to the major version that the demos are tested on.
GRADIO_VERSION = "6.34.0"
PYTHON_VERSION = "3.11"

_HUB = "https://huggingface.co/spaces"
_COLOURS = ("red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray")
_LONGEST_SHORT_DESCRIPTION = 60
_START = """\
```sh
pip install {libraries}
```

```python
import evaluate

metric = evaluate.load("{repo_id}")
```

"""
_ORIGIN = (
    "This module is built from the refscore project, and does not need that package. Any script, test or"
    " `refscore` command\nnamed above is part of that project, not of this Space.\n"
)
# The title and the first paragraph, with its list if it has one.
_OPENING = re.compile(r"\s*# .*?\n\n.*?\n\n(?!- )|", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_LOCAL_NAME = re.compile(r"""(["'])metrics/(\w+)\1""")
_TEST_MARK = re.compile(r"^<!-- (?:needs|not run):.*-->\n", re.MULTILINE)
# Code comes first, so that what looks like a link within it is passed over.
_CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`|(?P<image>!?)\[(?P<text>[^\]]*)\]\((?P<target>[^)\s]+)\)",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Address:
    """Where a Space comes from and where it goes."""

    #: The folder under metrics/.
    metric: str
    #: The Space's name: the metric's, or its second name.
    name: str
    org: str
    #: The web address under which the checkout's files can be read, if there is one.
    source_url: str | None = None

    @property
    def repo_id(self) -> str:
        return f"{self.org}/{self.name}"


def with_hub_names(text: str, address: Address) -> str:
    """Turn each "metrics/bleu" into "org/bleu". Under a second name, result keys take that name too."""

    def on_the_hub(match: re.Match[str]) -> str:
        name = address.name if match[2] == address.metric else match[2]
        return f"{match[1]}{address.org}/{name}{match[1]}"

    text = _LOCAL_NAME.sub(on_the_hub, text)
    # Not in a module path, a file name or a signature ("cider_d|..."), which keep the first name.
    key = rf"(?<![\w/.]){address.metric}(?=_scores\b|_signature\b|[\"'`]|: | \()"
    return re.sub(key, address.name, text)


def space_card(text: str, address: Address, libraries: Collection[str] = (), sdk: str = "gradio") -> str:
    """Return the README: valid front matter, Hub names in the examples, and no link that leads nowhere.

    With `libraries`, the card stands alone: it begins with how to install them and load the module, and it
    carries the parts of the manual that its reader needs.
    """
    found = _FRONT_MATTER.match(text)
    try:
        metadata = _metadata(yaml.safe_load(found[1]) if found else {}, address, sdk)
    except (yaml.YAMLError, TypeError) as error:
        raise BuildError(f"metrics/{address.metric}/README.md has invalid front matter: {error}") from None
    body = _TEST_MARK.sub("", text[found.end() if found else 0 :])
    carried = [link for link in manual.SECTIONS if libraries and (link in body or link in manual.ALWAYS)]
    body = _relinked(with_hub_names(body, address), f"metrics/{address.metric}/README.md", address, carried)
    if libraries:
        start = _START.format(libraries=" ".join(libraries), repo_id=address.repo_id)
        body = _OPENING.sub(lambda opening: opening[0] + start, body, count=1)
        before, heading, citation = body.partition("## Citation\n")
        for link in carried:
            before += _relinked(manual.section(link), link.partition("#")[0], address, carried)
        body = f"{before}{manual.extras_section(before)}{heading}{citation}\n{_ORIGIN}"
    if address.name != address.metric:
        first = f"[{address.org}/{address.metric}]({_HUB}/{address.org}/{address.metric})"
        remark = f"This is {first} under a second name. Its result keys begin with `{address.name}`."
        body = f"> {remark}\n\n{body.lstrip()}"
    return f"---\n{yaml.safe_dump(metadata, allow_unicode=True, sort_keys=False)}---\n\n{body.lstrip()}"


def _metadata(written: dict[str, object], address: Address, sdk: str) -> dict[str, object]:
    defaults = {
        "title": address.name,
        "emoji": "📏",
        "colorFrom": "green",
        "colorTo": "blue",
        "pinned": False,
    }
    metadata = {**defaults, **written}
    metadata |= {"sdk": sdk, "license": "apache-2.0"}
    if sdk == "gradio":
        metadata |= {"app_file": "app.py", "sdk_version": GRADIO_VERSION, "python_version": PYTHON_VERSION}
    else:
        metadata = {key: value for key, value in metadata.items() if not key.endswith("_version")}
        metadata["app_file"] = "index.html"
    # evaluate.list_evaluation_modules finds Spaces by these tags.
    metadata["tags"] = list(dict.fromkeys(["evaluate", "metric", *metadata.get("tags", ())]))
    for key in ("colorFrom", "colorTo"):
        if metadata[key] not in _COLOURS:
            raise TypeError(f"{key} must be one of {', '.join(_COLOURS)}.")
    if len(metadata.get("short_description", "")) > _LONGEST_SHORT_DESCRIPTION:
        raise TypeError(f"short_description may have at most {_LONGEST_SHORT_DESCRIPTION} characters.")
    return metadata


def _relinked(text: str, file: str, address: Address, carried: Collection[str]) -> str:
    """Make the links in a file's text work in a Space. One that cannot work becomes plain text."""

    def link(match: re.Match[str]) -> str:
        target = urlsplit(match["target"] or "")
        is_own = not target.path and file.startswith("metrics/")
        if match["target"] is None or target.scheme or target.netloc or is_own:
            return match[0]
        path = posixpath.normpath(posixpath.join(file, "..", target.path)) if target.path else file
        fragment = f"#{target.fragment}" if target.fragment else ""
        if path + fragment in carried:
            url = ""
        elif card := re.fullmatch(r"metrics/(\w+)(/README\.md)?", path):
            url = f"{_HUB}/{address.org}/{card[1]}/blob/main/README.md"
        elif notice := re.fullmatch(r"src/refscore/data/(\w+-LICENSE)", path):
            url = f"{_HUB}/{address.repo_id}/blob/main/{notice[1]}"
        elif address.source_url:
            url = f"{address.source_url.rstrip('/')}/{path}{'?raw=true' if match['image'] else ''}"
        else:
            return match["text"]
        return f"{match['image']}[{match['text']}]({url}{fragment})"

    return _CODE_OR_LINK.sub(link, text)

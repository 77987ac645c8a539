"""From a model card in the checkout to a Space's README."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

import yaml

from publishing.checkout import BuildError

#: The Gradio that Spaces run. A test holds it to the major version that the demos are tested on.
GRADIO_VERSION = "6.34.0"
PYTHON_VERSION = "3.11"

_HUB = "https://huggingface.co/spaces"
_COLOURS = ("red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray")
_LONGEST_SHORT_DESCRIPTION = 60
_INSTALL = (
    "Before loading this module, run `pip install {}`.\n"
    "It is built from the refscore project, and does not need that package. Any script, test or `refscore`"
    " command\nnamed below is part of that project, not of this Space."
)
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

    It tells the reader to install `libraries`, which in the checkout come with refscore.
    """
    found = _FRONT_MATTER.match(text)
    try:
        metadata = _metadata(yaml.safe_load(found[1]) if found else {}, address, sdk)
    except (yaml.YAMLError, TypeError) as error:
        raise BuildError(f"metrics/{address.metric}/README.md has invalid front matter: {error}") from None
    body = _TEST_MARK.sub("", text[found.end() if found else 0 :])
    body = _CODE_OR_LINK.sub(lambda match: _relinked(match, address), with_hub_names(body, address))
    if libraries:
        introduction, heading, rest = body.partition("\n## ")
        body = f"{introduction}\n{_INSTALL.format(' '.join(sorted(libraries)))}\n{heading}{rest}"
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


def _relinked(match: re.Match[str], address: Address) -> str:
    if match["target"] is None:
        return match[0]
    target = urlsplit(match["target"])
    if target.scheme or target.netloc or not target.path:
        return match[0]
    path = posixpath.normpath(posixpath.join("metrics", address.metric, target.path))
    if card := re.fullmatch(r"metrics/(\w+)(/README\.md)?", path):
        url = f"{_HUB}/{address.org}/{card[1]}/blob/main/README.md"
    elif address.source_url:
        url = f"{address.source_url.rstrip('/')}/{path}{'?raw=true' if match['image'] else ''}"
    else:
        return match["text"]
    return f"{match['image']}[{match['text']}]({url}{'#' if target.fragment else ''}{target.fragment})"

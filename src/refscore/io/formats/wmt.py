"""WMT's test sets and submissions: the SGM of mteval, and the XML that has replaced it.

The SGM is rarely valid XML, since its texts hold bare ampersands, so both are read by their tags.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from refscore.errors import InputError
from refscore.io.files import InputFile, Record
from refscore.io.names import wanted_language
from refscore.messages import Option

_ROLES = {"src": "source", "srcset": "source", "ref": "references", "refset": "references"}
_ROLES |= {"hyp": "prediction", "tstset": "prediction", "supplemental": ""}
_TAG = re.compile(rf"<(/?)(seg|doc|{'|'.join(_ROLES)})(\s[^<>]*|/)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ESCAPE = re.compile(
    r"^<!\[CDATA\[(.*)\]\]>$|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});", re.DOTALL
)


class _Segment(NamedTuple):
    line: int
    id: str
    #: Those of its document and of the element that gives its role.
    attributes: dict[str, str]
    role: str
    text: str


def fits(file: InputFile) -> bool:
    """Whether it is markup with segments."""
    return file.head.lstrip().startswith("<") and bool(re.search(r"<seg[\s>]", file.head, re.IGNORECASE))


def read(file: InputFile) -> Iterator[Record]:
    """Yield each segment once, with its source and all its references and systems' outputs."""
    rows: dict[str, tuple[int, dict[str, Any]]] = {}
    segments = _in_one_language(file, list(_segments(file)))
    for line, id, attributes, role, text in segments:
        facts: dict[str, str] = {
            name: attributes[name] for name in ("docid", "domain", "genre", "origlang") if name in attributes
        }
        _, row = rows.setdefault(id, (line, {"id": id, **facts}))
        author = next(filter(None, map(attributes.get, ("system", "translator", "refid", "sysid"))), "")
        texts = row.setdefault(role, {})
        if author in texts and role != "references":
            raise InputError(f"{file.place(line)} has a duplicate id, {id!r}.")
        texts[f"{author} {len(texts)}" if author in texts else author] = text
    if not rows:
        raise InputError(f"{file.name} has no <seg> elements, so it is not WMT's SGM or XML.")
    # As in sacreBLEU, a test set is its segments that have a reference, without the test suites.
    suites = {segment.id for segment in segments if "testsuite" in segment.attributes}
    is_mixed = any("source" in row and "references" in row for _, row in rows.values())
    kept = [
        (line, row)
        for id, (line, row) in rows.items()
        if id not in suites and (not is_mixed or any(row.get("references", {}).values()))
    ]
    if len(kept) < len(rows):
        problem = (
            f"{len(rows) - len(kept):,} segment(s) of {file.name} are in a test suite or have no reference"
        )
        file.warn("no-references", f"{problem}, and were left out.")
    systems = {system for _, row in kept for system in row.get("prediction", ())}
    for line, row in kept:
        for role in {"source", "prediction"} & row.keys():
            row[role] = row[role] if role == "prediction" and len(systems) > 1 else row[role].popitem()[1]
        if translations := row.get("references"):
            row["references"] = [text for text in translations.values() if text] or [""]
            row |= {f"translator {name}": text for name, text in translations.items()}
        yield line, row


def _segments(file: InputFile) -> Iterator[_Segment]:
    content = file.read_text()
    document: dict[str, str] = {}
    part: dict[str, str] = {}
    role = {"reference": "references"}.get(file.roles[0], file.roles[0])
    line, at, documents, turn, is_open = 1, 0, 0, 0, False
    tags = _TAG.finditer(content)
    for tag in tags:
        line, at = line + content.count("\n", at, tag.start()), tag.start()
        name = tag[2].lower()
        if name == "doc":
            is_open = not tag[1]
        if tag[1]:
            continue
        found = {key.lower(): _unescaped("".join(value)) for key, *value in _ATTRIBUTE.findall(tag[3] or "")}
        if name == "doc":
            documents, turn = documents + 1, 0
            document = {"docid": found.get("id", str(documents)), **found}
        elif name != "seg":
            role, part, turn = _ROLES[name], found, 0
        else:
            text, turn = "", turn + 1
            if not tag[0].endswith("/>"):
                end = next((each for each in tags if each[2].lower() == "seg"), None)
                if end is None or not end[1]:
                    raise InputError(f"{file.place(line)} has a <seg> that is never closed.")
                text = _unescaped(content[tag.end() : end.start()].strip())
            if role:
                yield _Segment(
                    line, f"{document.get('docid', '')}:{found.get('id', turn)}", document | part, role, text
                )
    if is_open:
        raise InputError(f"{file.name} ends inside a <doc>. Is it cut off?")


def _in_one_language(file: InputFile, segments: list[_Segment]) -> list[_Segment]:
    languages = [None if each.role == "source" else each.attributes.get("lang") for each in segments]
    found = sorted(set(filter(None, languages)))
    if len(found) < 2:
        return segments
    wanted = file.reading.lang if file.reading.lang in found else wanted_language(file.reading)
    if wanted not in found:
        raise InputError(
            f"{file.name} has translations into {', '.join(found)}. Choose with ", Option("lang"), "."
        )
    return [each for each, language in zip(segments, languages, strict=True) if language in (None, wanted)]


def _unescaped(text: str) -> str:
    import html

    return _ESCAPE.sub(lambda found: html.unescape(found[0]) if found[1] is None else found[1], text)

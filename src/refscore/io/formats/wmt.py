"""WMT's SGM and XML. The SGM has bare ampersands and is rarely valid XML, so both are read by their tags."""

import html
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from refscore._runtime.errors import InputError
from refscore._runtime.messages import Option
from refscore.io.names import language_of
from refscore.io.source import InputFile, Record

_ROLES = {"src": "source", "srcset": "source", "ref": "reference", "refset": "reference"}
_ROLES |= {"hyp": "prediction", "tstset": "prediction", "supplemental": ""}
_TAG = re.compile(rf"<(/?)(seg|doc|{'|'.join(_ROLES)})(\s[^<>]*|/)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ESCAPE = re.compile(r"(?s)^<!\[CDATA\[(.*)\]\]>$|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_FACTS = ("id", "docid", "domain", "genre", "origlang")


def read(file: InputFile) -> Iterator[Record]:
    """Yield each segment once, with its source and all its references and systems' outputs."""
    texts = list(_texts(file))
    languages = sorted({facts["lang"] for _, role, _, facts in texts if role != "source" and "lang" in facts})
    wanted = file.reading.lang if file.reading.lang in languages else language_of(file.reading.lang)
    if languages[1:] and wanted not in languages:
        message = f"{file.name} has translations into {', '.join(languages)}."
        raise InputError(message, " Choose with ", Option("lang"), ".")
    rows: dict[str, tuple[int, dict[str, Any]]] = {}
    for line, role, text, facts in texts:
        if role == "source" or not languages[1:] or facts.get("lang", wanted) == wanted:
            _, row = rows.setdefault(facts["id"], (line, {key: facts[key] for key in _FACTS if key in facts}))
            author = next(filter(None, map(facts.get, ("system", "translator", "refid", "sysid"))), "")
            if author in row.setdefault(role, {}) and role != "reference":
                raise InputError(f"{file.place(line)} has a duplicate id, {facts['id']!r}.")
            row[role][f"{author} {len(row[role])}" if author in row[role] else author] = text
    if not rows:
        raise InputError(f"{file.name} has no <seg> elements, so it is not WMT's SGM or XML.")
    # As in sacreBLEU, a test set is its segments that have a reference, without the test suites.
    left_out = {facts["id"] for *_, facts in texts if "testsuite" in facts}
    if any("source" in row and "reference" in row for _, row in rows.values()):
        left_out |= {id for id, (_, row) in rows.items() if not any(row.get("reference", {}).values())}
    if left_out:
        file.warn("no-references", f"Left out the test suites and unreferenced segments of {file.name}.")
    kept = [rows[id] for id in rows if id not in left_out]
    has_systems = len({system for _, row in kept for system in row.get("prediction", ())}) > 1
    for line, row in kept:
        for role in row.keys() & ({"source"} if has_systems else {"source", "prediction"}):
            row[role] = row[role].popitem()[1]
        if translations := row.get("reference"):
            row["reference"] = [text for text in translations.values() if text] or [""]
            row |= {f"translator {name}": text for name, text in translations.items()}
        yield line, row


def _texts(file: InputFile) -> Iterator[tuple[int, str, str, dict[str, str]]]:
    """Yield each <seg>'s line, role and text, and its id with the attributes of the elements around it."""
    content, role, document, part = file.read_text(), file.roles[0], dict[str, str](), dict[str, str]()
    line, at, turn, is_open, numbers = 1, 0, 0, False, count()
    tags = _TAG.finditer(content)
    for tag in tags:
        line, at, name = line + content.count("\n", at, tag.start()), tag.start(), tag[2].lower()
        found = {key.lower(): _unescaped("".join(value)) for key, *value in _ATTRIBUTE.findall(tag[3] or "")}
        if name == "doc":
            is_open, turn, document = not tag[1], 0, {"docid": found.get("id", str(next(numbers))), **found}
        elif name != "seg" and not tag[1]:
            role, part, turn = _ROLES[name], found, 0
        elif not tag[1]:
            segs = (each for each in tags if each[2].lower() == "seg")
            end = tag if tag[0].endswith("/>") else next(segs, None)
            if end is None or not (end is tag or end[1]):
                raise InputError(f"{file.place(line)} has a <seg> that is never closed.")
            turn += 1
            facts = document | part | {"id": f"{document.get('docid', '')}:{found.get('id', turn)}"}
            if role:
                yield line, role, _unescaped(content[tag.end() : end.start()].strip()), facts
    if is_open:
        raise InputError(f"{file.name} ends inside a <doc>. Is it cut off?")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: html.unescape(found[0]) if found[1] is None else found[1], text)

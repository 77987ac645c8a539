"""Annotation files as data sets publish them. Each reader returns None for a document of another shape."""

import re
from collections.abc import Iterable
from typing import Any

from refscore.errors import InputError
from refscore.io.files import InputFile
from refscore.io.names import holds_text, is_usual_id, plain_name
from refscore.messages import Option

#: A document's lists of objects, by their keys.
Tables = dict[str, list[dict[str, Any]]]
Rows = Iterable[dict[str, Any]] | None

_SPLIT = re.compile(r"(train(ing)?|(rest)?val(id|idate|idation)?|dev|eval|test)([_-]\w+|[A-Z1-9])?")


def coco(file: InputFile, tables: Tables) -> Rows:
    """COCO, and those that copy it: nocaps, VizWiz."""
    if "annotations" not in tables:
        return None
    file.is_annotations, file.unit = True, "annotation"
    images = {str(image.get("id")): image for image in tables.get("images", ())}
    return (_facts(images.get(str(row.get("image_id")), {})) | row for row in tables["annotations"])


def karpathy(file: InputFile, tables: Tables) -> Rows:
    """dataset_coco.json and its Flickr siblings, which have only their own numbering for an id."""
    images = tables.get("images", ())
    if not images or not all(
        "imgid" in image and isinstance(image.get("sentences"), list) for image in images
    ):
        return None
    file.is_annotations, file.unit = True, "caption"
    return (
        {
            "image_id": image.get("cocoid", image["imgid"]),
            "caption": each.get("raw") if isinstance(each, dict) else each,
        }
        | _facts(image)
        for image in images
        for each in image["sentences"]
    )


def splits(file: InputFile, tables: Tables) -> Rows:
    """A list for each split, as IU X-ray and MIMIC-CXR have."""
    names = [name for name in tables if _SPLIT.fullmatch(name)]
    is_by_id = len(names) < len(tables) / 2
    if is_by_id or len(names) < (1 if file.reading.split else 2):
        return None
    file.is_annotations = True
    # Ids pick the rows that have a prediction, unless each split numbers its own.
    ids = [{str(row.get(_id_of(row))) for row in tables[name]} for name in names]
    is_settled = file.roles[0] != "prediction" and sum(map(len, ids)) == len(set().union(*ids))
    if not (is_settled or file.reading.split):
        raise InputError(f"{file.name} has the splits {', '.join(names)}. Choose with ", Option("split"), ".")
    return (row | {"split": name} for name in names for row in tables[name])


def two_lists(file: InputFile, tables: Tables) -> Rows:
    """A list of captions beside a list of what they describe, as MSR-VTT has."""
    with_text = [rows for rows in tables.values() if any(holds_text(name, file.reading) for name in rows[0])]
    if len(tables) < 2 or len(with_text) != 1:
        return None
    (rows,) = with_text
    file.is_annotations = file.roles[0] != "prediction"
    id = _id_of(rows[0])
    media = {
        str(each.get(id, each.get("id"))): each
        for other in tables.values()
        if other is not rows
        for each in other
    }
    return (_facts(media.get(str(row.get(id)), {})) | row for row in rows)


def _id_of(row: dict[str, Any]) -> str:
    """Return the name of the id, preferring one such as video_id to the row's own."""
    return next((name for name in row if name != "id" and is_usual_id(plain_name(name))), "id")


def _facts(medium: dict[str, Any]) -> dict[str, Any]:
    return {name: medium[name] for name in ("split", "file_name", "filename") if name in medium}

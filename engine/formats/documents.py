"""JSON, XML and YAML files, read within limits, and told apart by their keys."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..errors import InputError
from ..photos.pictures import read_bytes

MAX_DOCUMENT_BYTES = 500_000_000
MAX_YAML_BYTES = 2_000_000

_JSON_KINDS = {
    "labelme": (b'"shapes"', b'"imagePath"'),
    "coco": (b'"images"', b'"annotations"', b'"categories"'),
    "ade20k": (b'"annotation"', b'"name_ndx"'),
    "label studio": (b'"original_width"',),
}
_COCO_FIELDS = ("image_id", "category_id", "score", "confidence", "ignore", "attributes")


def document_kind(path: Path) -> str | InputError:
    """Return the format whose keys a JSON or XML file holds, "" for none, or the file's fault."""
    try:
        data = read_bytes(path, MAX_DOCUMENT_BYTES).replace(b"\0", b"")  # UTF-16 has the same keys
        if path.suffix.lower() == ".xml":
            if not data:
                read_xml(path)
            return "cvat" if b"<annotations" in data[:4096] else ""
        for kind, keys in _JSON_KINDS.items():
            if all(key in data for key in keys):
                return kind
        if not data or any(key in data for key in (b'"shapes"', b'"images"', b'"annotations"')):
            read_json(path)
    except InputError as error:
        return error
    return ""


def read_json(path: Path) -> Any:
    """Parse a JSON file. Long lists of numbers are kept compact, as arrays."""
    try:
        return json.loads(read_bytes(path, MAX_DOCUMENT_BYTES), object_hook=_compact)
    except InputError:
        raise
    except RecursionError as error:
        raise InputError(f"{path}: the JSON is nested too deeply") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: its encoding is not UTF-8. Save it as UTF-8.") from error
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: the JSON is truncated or damaged ({error})") from error


def read_xml(path: Path) -> ElementTree.Element:
    """Parse an XML file. Entities, which can expand without bound, are refused."""
    data = read_bytes(path, MAX_DOCUMENT_BYTES)
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise InputError(f"{path}: XML that declares entities is not read")
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: the XML is truncated or damaged ({error})") from error


def read_yaml(path: Path) -> Any:
    """Parse a YAML file with every scalar as text, so that a class ``no`` stays a word."""
    import yaml

    try:
        return yaml.load(read_bytes(path, MAX_YAML_BYTES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: the YAML is damaged ({cause})") from error


def _compact(fields: dict[str, Any]) -> dict[str, Any]:
    outlines = fields.get("segmentation")
    if isinstance(outlines, list) and outlines and isinstance(outlines[0], list) and outlines[0]:
        kept = {key: fields[key] for key in _COCO_FIELDS if key in fields}
        try:
            return {**kept, "segmentation": [np.array(xy, np.float32) for xy in outlines]}
        except (ValueError, TypeError):  # reported with the photo that it belongs to
            return fields
    if isinstance(fields.get("rle"), list):
        fields["rle"] = bytes(fields["rle"])
    return fields

"""Turns records into strict JSON data, for REST and the `run_tool` action."""

import base64
import math
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from enum import Enum
from typing import Any

from ..times import format_time
from .records import Code, Image, Page, TextOnly, is_record, layout


def to_json(value: object, clean: Callable[[str], str] = str) -> Any:
    """Convert an answer, passing each piece of text through `clean`. Durations are seconds."""
    match value:
        case Enum():
            return to_json(value.value, clean)
        case str():
            return clean(value)
        case int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case list() | tuple():
            return [to_json(item, clean) for item in value]
        case _ if is_record(value):
            return _record(value, clean)
        case datetime():
            return format_time(value)
        case timedelta():
            return value.total_seconds()
        case Mapping():
            return {clean(str(key)): to_json(item, clean) for key, item in value.items()}
    return clean(str(value))


def _record(record: Any, clean: Callable[[str], str]) -> dict[str, Any]:
    match record:
        case Page():
            return {"items": to_json(record.items, clean), **_extent(record)}
        case Code():
            return {"text": clean(record.text), **_extent(record.lines)}
        case Image():
            return {"mime_type": record.mime_type, "base64": base64.b64encode(record.data).decode()}
    names = (name for name, marker in layout(record.__class__) if marker is not TextOnly)
    values = ((name, getattr(record, name)) for name in names)
    return {name: to_json(value, clean) for name, value in values if value is not None}


def _extent(page: Page[Any]) -> dict[str, Any]:
    extent: dict[str, Any] = {"total": page.total}
    if page.next_offset is not None:
        extent["next_offset"] = page.next_offset
    elif page.rest is not None and len(page.items) < page.total:
        extent["rest"] = page.rest
    return extent

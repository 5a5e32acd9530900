"""A digest of stored types' schemas, by which to tell that stored bytes are of an older form.

Decoding cannot tell: it passes over a field that it does not know, and gives a default to one that
is missing.
"""

from collections.abc import Iterator
from enum import EnumType
from functools import cache
from hashlib import blake2b
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
from msgspec import inspect

from phrasemine_app.engine.contract import codec

_LAYOUT = ("tag_field", "tag", "array_like", "values")
_ITEMS = ("item_type", "key_type", "value_type")
_ARRAY_ITEMS = ("bool", "int", "uint", "signedint", "unsignedint", "float")


@cache
def schema_digest(*kinds: Any) -> str:
    """Digest the names, order, types and defaults of all fields, and the tags, at any depth.

    The names and modules of classes play no part, since they are not stored.

    >>> schema_digest(dict[int, list[str]]) == schema_digest(dict[int, list[bytes]])
    False
    """
    described = [_describe(each, ()) for each in inspect.multi_type_info(kinds)]
    return blake2b(msgspec.json.encode(described), digest_size=8).hexdigest()


def _describe(kind: Any, within: tuple[type, ...]) -> Any:
    """Describe a type. `within` has the enclosing classes, since one may hold itself."""
    if isinstance(kind, inspect.Metadata):
        return _describe(kind.type, within)
    if isinstance(kind, inspect.UnionType):
        # Python takes unions in any order for one type, and keeps the first that it meets.
        return sorted((_describe(each, within) for each in kind.types), key=msgspec.json.encode)
    cls: Any = getattr(kind, "cls", None)
    if cls in within:
        return within.index(cls)
    items = [getattr(kind, name) for name in _ITEMS if hasattr(kind, name)]
    described = [
        type(kind).__name__,
        *(getattr(kind, name) for name in _LAYOUT if hasattr(kind, name)),
        *(_describe(each, within) for each in (*items, *getattr(kind, "item_types", ()))),
    ]
    if isinstance(cls, EnumType):
        described.append(dict(cls.__members__))
    elif isinstance(kind, inspect.CustomType):
        described.append(cls.__name__)
    elif hasattr(kind, "fields"):
        hints = get_type_hints(get_origin(cls) or cls)
        described += [
            [
                field.encode_name,
                _describe(field.type, (*within, cls)),
                sorted(_array_items(hints[field.name])),
                _default(field),
            ]
            for field in kind.fields
        ]
    return described


def _default(field: inspect.Field) -> bytes | None:
    made = field.default_factory
    value = field.default if made is msgspec.NODEFAULT else made()
    return None if value is msgspec.NODEFAULT else codec.dump(value, order="deterministic")


def _array_items(hint: Any) -> Iterator[str]:
    """What the arrays in a type hold, which msgspec leaves out."""
    if getattr(hint, "__module__", "") == "numpy" and hint.__name__.startswith(_ARRAY_ITEMS):
        yield hint.__name__.removesuffix("_")  # NumPy 2 renamed `bool_`
    for argument in get_args(hint):
        yield from _array_items(argument)

"""Fields and values that behave alike on every database, and the lengths that models share."""

from hashlib import sha256
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

if TYPE_CHECKING:
    _CharField = models.CharField[str, str]
    _JSONField = models.JSONField[Any, Any]
else:
    _CharField, _JSONField = models.CharField, models.JSONField

KEY_LENGTH = TITLE_LENGTH = 500
URL_LENGTH = 2000
SOURCE_LENGTH = 255


def storable(text: str, *, strip: bool = True) -> str:
    """Return a text without what a database refuses: a NUL, or half a surrogate pair."""
    text = text.encode(errors="replace").decode().replace("\0", "")
    return text.strip() if strip else text


def fitted(key: str) -> str:
    """Return the key or, if it is too long, its start and a digest that keeps it distinct."""
    key = storable(key)
    if len(key) <= KEY_LENGTH:
        return key
    return f"{key[: KEY_LENGTH - 17]}~{sha256(key.encode()).hexdigest()[:16]}"


class ExactCharField(_CharField):
    """A `CharField` that compares case and accents exactly, which MySQL's default does not."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        parameters: dict[str, Any] = {**super().db_parameters(connection)}
        if connection.vendor == "mysql":
            parameters["collation"] = "utf8mb4_bin"
        return parameters


class SparseIndex(models.Index):
    """Indexes only the rows in which a field is set. SQLite shuns an index that is mostly nulls.

    MySQL has no partial indexes and gets a plain one, where a `condition` would draw a warning.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **kwargs: Any) -> Any:
        is_set = models.Q((f"{self.fields[0]}__isnull", False))
        partial = models.Index(fields=self.fields, name=self.name, condition=is_set)
        return partial.create_sql(model, schema_editor, using, **kwargs)


class SharesField(_JSONField):
    """A list of pairs of an id and a share, decoded quickly since pages read a whole class's."""

    _decoder = msgspec.json.Decoder(list[tuple[int, float]])

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self._decoder.decode(value)

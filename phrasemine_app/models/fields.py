"""Fields that behave alike on every database, and the lengths that several models share."""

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


class ExactCharField(_CharField):
    """Tells "Notes" from "notes" and "resume" from "résumé", which MySQL's default does not."""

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
    """Pairs of an id and a share. Pages read a whole class's, which `json` is too slow for."""

    _decoder = msgspec.json.Decoder(list[tuple[int, float]])

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self._decoder.decode(value)

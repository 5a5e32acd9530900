"""Serialises engine state as MessagePack checked against its declared types."""

from typing import Any, Literal, TypeVar

import msgspec

T = TypeVar("T")

_DTYPES = ("|b1", "|i1", "<i2", "<i4", "<i8", "<f4", "<f8")
"""An array's MessagePack extension code is the index of its type here."""


def dump(value: object, order: Literal["deterministic"] | None = None) -> bytes:
    """Serialise an analysis, an update, a whole engine or any part of one."""
    return msgspec.msgpack.encode(value, enc_hook=_flatten_array, order=order)


def load(data: bytes | memoryview, kind: type[T]) -> T:
    """Restore the value that `dump` was given."""
    return msgspec.msgpack.decode(data, type=kind, ext_hook=_restore_array, dec_hook=_as_it_is)


def _flatten_array(array: Any) -> msgspec.msgpack.Ext:
    """Encode an array. State holds one-dimensional arrays only."""
    return msgspec.msgpack.Ext(_DTYPES.index(array.dtype.str), array.ravel().data.cast("B"))


def _restore_array(code: int, data: memoryview) -> Any:
    import numpy as np

    return np.frombuffer(data, _DTYPES[code]).copy()


def _as_it_is(_kind: type, array: Any) -> Any:
    return array

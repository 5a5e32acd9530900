"""Builds a fixture's rows once in each process, and gives later tests a copy of them."""

from copy import deepcopy

from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection

from phrasemine_app.models import MiningState, Resource, Revision
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.mining import engines

_recorded = {}


def build_once(name, build):
    """Call `build`, or restore the rows and files that it made from the same start before.

    It returns what `build` did. That may write only the app's tables, and delete no older row.
    """
    if connection.vendor != "sqlite" or not connection.in_atomic_block:
        return build()  # other processes may be watching, and only SQLite's ids roll back
    before = _rows()
    ids = tuple(frozenset(row[0] for row in rows) for rows in before.values())
    start = name, ids, repr(settings.PHRASEMINE), engines.current_stamp()
    if start not in _recorded:
        result = build()
        written = {table: rows - before[table] for table, rows in _rows().items()}
        _recorded[start] = deepcopy(result), written, _files()
        return result

    result, written, files = _recorded[start]
    for table, rows in written.items():
        for row in rows:
            slots = ", ".join("?" * len(row))
            connection.connection.execute(f"REPLACE INTO {table} VALUES ({slots})", row)
    for path, data in files.items():
        if not upload_storage().exists(path):
            upload_storage().save(path, ContentFile(data))
    for state in MiningState.objects.exclude(snapshot=""):  # as the worker that mined it would
        engines.store.keep(state, engines.store.restore(state))
    return deepcopy(result)


def _rows():
    models = apps.get_app_config("phrasemine_app").get_models()
    tables = [model._meta.db_table for model in models]
    return {t: set(connection.connection.execute(f"SELECT * FROM {t}")) for t in tables}


def _files():
    files = {}
    for row in (*Resource.objects.exclude(file=""), *Revision.objects.exclude(file="")):
        with row.file.open("rb") as file:
            files[row.file.name] = file.read()
    return files

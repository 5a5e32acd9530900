"""Keep SQLite's statistics fresh, as database servers do by themselves.

Without them it takes any course for a dozen rows, and scans a large one to fetch a few ids.
"""

from typing import Any

from django.db import connection
from django.db.models.signals import post_save
from django.dispatch import receiver

from phrasemine_app.models import MiningState, Placement

FEWEST_ROWS = 200


@receiver(post_save, sender=MiningState)
def analyse_when_doubled(**_: Any) -> None:
    """Run ANALYZE once the site has doubled, in a mining commit, which holds the write lock."""
    if connection.vendor == "sqlite":
        table = Placement._meta.db_table
        [rows] = connection.connection.execute(f"SELECT count(*) FROM {table}").fetchone()
        if rows >= FEWEST_ROWS and rows >= 2 * analysed_rows(table):
            connection.connection.execute("ANALYZE")


def analysed_rows(table: str) -> int:
    """How many rows the table had when it was last analysed."""
    execute = connection.connection.execute
    if not execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone():
        return 0
    found = execute("SELECT stat FROM sqlite_stat1 WHERE tbl = ?", [table])
    return max((int(stat.split()[0]) for [stat] in found), default=0)

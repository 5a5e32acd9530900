"""`phrasemine_backfill`: bring the resources in step with the host's registered models."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.models import Course
from phrasemine_app.services import work
from phrasemine_app.services.resources import mirroring


class Command(BaseCommand):
    help = "Mine the existing rows of registered models, and forget those that are gone."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("models", nargs="*", metavar="APP.MODEL", help="By default, all that are registered.")
        add("--wait", action="store_true", help="Return once mining is done. Needs no worker.")

    def handle(self, *args: Any, **options: Any) -> None:
        known = {model._meta.label_lower: each for model, each in mirroring.adapters.items()}
        if not known:
            raise CommandError("No model is registered. Put an adapter in APP/phrasemine.py.")
        labels = [label.lower() for label in options["models"]] or list(known)
        if unknown := [label for label in labels if label not in known]:
            raise CommandError(f"Not registered: {', '.join(unknown)}. Try {', '.join(known)}.")
        for label in labels:
            counts = mirroring.backfill(known[label])
            told = (f"{counts[n]} {n}" for n in ("added", "updated", "unchanged", "removed"))
            self.stdout.write(f"{label}: {', '.join(told)}.")
        if options["wait"]:
            for course in Course.objects.filter(pending__isnull=False).distinct():
                work.mine(course)

"""`phrasemine_model`: install the site's sentence model, or remove it."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.services.texts import model_files


class Command(BaseCommand):
    help = "Install a sentence model, so that topics follow meaning as well as words."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("source", nargs="?", metavar="NAME_OR_FOLDER", help=f"Default {model_files.DEFAULT}.")
        add("--languages", metavar="CODES", help="Such as en,es. Default: as its model card says.")
        add("--remove", action="store_true", help="Go back to words only.")

    def handle(self, *args: Any, source: str | None, languages: str | None, **options: Any) -> None:
        if options["remove"]:
            if source or languages:
                raise CommandError("--remove takes neither a model nor --languages.")
            said = "The model is removed." if model_files.remove() else "No model is installed."
            self.stdout.write(f"{said} Topics rest on words only.")
            return
        source = source or model_files.DEFAULT
        try:
            model = model_files.install(source, (languages or "").replace(",", " ").split())
        except model_files.ModelError as error:
            raise CommandError(f"{source} was not installed. {error}") from None
        self.stdout.write(f"Installed {source}, for texts in: {', '.join(model.languages)}.")

"""`phrasemine_token`: an API token for an account, such as one that only a program uses."""

from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.services import api_tokens


class Command(BaseCommand):
    help = "Print a new API token for a user. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER", help="The name that they sign in with.")
        parser.add_argument("--name", default="Command line", help="What it is for.")

    def handle(self, *args: Any, **options: Any) -> None:
        model = get_user_model()
        user = model._default_manager.filter(**{model.USERNAME_FIELD: options["user"]}).first()
        if user is None:
            raise CommandError(f"There is no user {options['user']}.")
        self.stdout.write(api_tokens.issue(user, options["name"][:100]))

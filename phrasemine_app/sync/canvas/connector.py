"""Canvas as a `Connector`."""

from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote

from phrasemine_app.models import Identity
from phrasemine_app.sync.canvas.answers import Named, Page, User
from phrasemine_app.sync.canvas.api import Api
from phrasemine_app.sync.canvas.cartridge import Cartridge
from phrasemine_app.sync.canvas.content import item_key
from phrasemine_app.sync.connector import Check, Completion, Teams, changes, unused_name
from phrasemine_app.sync.export import AbsentError, Export


class Canvas(Api):
    def check(self) -> Check:
        return Check(self.quoted(self.get("users/self", User).name), [])

    def write(self, export: Export) -> None:
        Cartridge(self, export).write()

    def user_id(self, person: Identity) -> int | None:
        # Not `canvas_id`, which comes in a custom parameter that a teacher can set.
        path = f"{self.home}/users/lti_1_3_id:{quote(person.subject, safe='')}"
        try:
            return self.get(path, User).id
        except AbsentError:
            return None

    def completions(self, user_id: int) -> Iterator[Completion]:
        """Canvas says which requirements of its modules a learner has met, but not when."""
        for module in self.modules(student_id=user_id):
            for item in module.items or ():
                if item.completion_requirement and item.completion_requirement.completed:
                    yield Completion(item_key(item, self._page_ids), None)

    def send_teams(self, teams: Teams) -> set[int]:
        path = f"group_categories/{self._group_set(teams)}/groups"
        groups = {group.id: group for group in self.each(path, Named)}
        # One may have been made by a request whose answer was lost.
        unclaimed = {
            each.name: each for pk, each in groups.items() if pk not in teams.groups.values()
        }
        for number in teams.members:
            name = teams.names.get(number, f"{teams.name} {number}")
            group = groups.get(teams.groups.get(number, 0)) or unclaimed.get(name)
            if number in teams.removed and group is None:
                continue
            group = group or self.send("POST", path, Named, name=name)
            teams.groups[number] = group.id
            if group.name != name and number not in teams.removed:
                self.send("PUT", f"groups/{group.id}", Named, name=name)
            present = {user.id for user in self.each(f"groups/{group.id}/users", User)}
            added, removed = changes(teams, number, present)
            if added or removed:
                self.send(
                    "PUT", f"groups/{group.id}", Named, members=sorted(present - removed | added)
                )
        return set()

    def _group_set(self, teams: Teams) -> str:
        path = f"{self.home}/group_categories"
        names = {str(each.id): each.name for each in self.each(path, Named)}
        if teams.remote not in names:
            name = unused_name(teams.name, lambda name: name in names.values())
            teams.remote = str(self.send("POST", path, Named, name=name).id)
        return teams.remote

    @cached_property
    def _page_ids(self) -> dict[str, int]:
        return {page.url: page.page_id for page in self.each(f"{self.home}/pages", Page)}

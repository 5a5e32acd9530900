"""An instructor who changes courses through the services, and remembers what must then be true.

Each action takes a number that stands for all its choices, so that a run can be replayed.
"""

import random
from contextlib import suppress
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction

from phrasemine_app.models import Correction, MiningState, Topic
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import arranging, curate
from tests.conftest import SUBJECTS, lesson_text

CORRECTIONS = ("rename", "hide", "merge", "split", "pin", "ban", "regrain")
CORRECTIONS += ("create", "move", "reorder", "summarise")
MAKE_TOPICS = ("split", "create", "regrain")
_LETTERS = str.maketrans("0123456789", "bfghkpqvwx")


@dataclass(frozen=True)
class Saved:
    body: str
    published: bool
    restricted: bool = False


def own_word(pk):
    """A word that only this resource has."""
    return f"zu{pk}o".translate(_LETTERS)


class Editor:
    """Several may share a course. Each changes only its own resources and corrections."""

    _owners = {}

    def __init__(self, course):
        self.course = course
        self.saved, self.deleted = {}, set()
        self.corrections, self.addresses = set(), {}

    def add(self, number):
        subject = list(SUBJECTS)[number % len(SUBJECTS)]
        saved = Saved(lesson_text(subject, number), published=number % 7 != 6)
        added = ingest.add_resource(self.course, title=subject, **vars(saved))
        self.deleted.discard(added.pk)  # a deleted text that is added again has its old id
        self.saved[added.pk] = saved

    def edit(self, number):
        """The new text makes much of the resource's own word, so that labels take it up."""
        for resource in self._chosen(number):
            word, subject = own_word(resource.pk), list(SUBJECTS)[number // 3 % len(SUBJECTS)]
            body = f"The {word} is a {word}. " * 8 + lesson_text(subject, number)
            body = {0: "", 1: "the"}.get(number % 19, body)
            if body:
                ingest.edit_resource(resource, title=word if body != "the" else body, body=body)
            else:  # the service refuses an empty text, but a host may save one
                self.course.resources.filter(pk=resource.pk).update(title=word, body=body)
            self._note(resource, body=body)

    def delete(self, number):
        for resource in self._chosen(number):
            self.deleted.add(resource.pk)
            del self.saved[resource.pk]
            ingest.delete(resource)

    def publish(self, number):
        for resource in self._chosen(number):
            wanted = not self.saved[resource.pk].published
            ingest.edit_resource(resource, published=wanted)
            self._note(resource, published=wanted)

    def restrict(self, number):
        for resource in self._chosen(number):
            ingest.edit_resource(resource, restricted=not resource.restricted)
            self._note(resource, restricted=resource.restricted)

    def correct(self, number):
        chance, kind = random.Random(number), CORRECTIONS[number % len(CORRECTIONS)]
        topics = list(self.course.topics.filter(retired=False).order_by("number"))
        self.addresses |= {topic.pk: topic.address for topic in topics}
        if not (topics and self.saved):
            return
        topic, other = chance.choice(topics), chance.choice(topics)
        members = self.course.resources.filter(placement__topic=topic).order_by("pk")
        make = {
            "rename": lambda: curate.rename(topic, f"Week {number}"),
            "hide": lambda: curate.hide(topic),
            "merge": lambda: curate.merge(topic, other),
            "split": lambda: curate.split(topic, members[: chance.randint(1, 3)]),
            "pin": lambda: curate.pin(self._chosen(number)[0], topic),
            "ban": lambda: curate.ban(self.course, chance.choice(["cell", "tariff", "net force"])),
            "regrain": lambda: arranging.regrain(self.course, finer=chance.random() < 0.5),
            "create": lambda: arranging.create(self.course, f"Extra {number}", topic),
            "move": lambda: arranging.move(topic, chance.choice([other, None])),
            "reorder": lambda: arranging.reorder(topic, None),
            "summarise": lambda: curate.summarise(topic, f"Summary {number}"),
        }
        with suppress(ValidationError), transaction.atomic():
            made = make[kind]()
            # A repeated request returns the same correction, which stays its first editor's.
            if self._owners.setdefault((made.pk, made.created), self) is self:
                self.corrections.add(made.pk)

    @transaction.atomic
    def undo(self, number):
        """Later corrections to a topic that the undone one made go with it, whoever made them."""
        MiningState.lock(self.course.pk)
        if self.corrections:
            pk = sorted(self.corrections)[number % len(self.corrections)]
            self.corrections.remove(pk)
            owners = {c.pk: self._owners.get((c.pk, c.created)) for c in self._standing()}
            curate.undo(correction := self._standing().get(pk=pk))
            gone = owners.keys() - {pk, *self._standing().values_list("pk", flat=True)}
            assert not gone or (min(gone) > pk and correction.kind in MAKE_TOPICS)
            for other in filter(owners.get, gone):
                owners[other].corrections.discard(other)

    def _standing(self):
        return self.course.corrections.filter(undone=False)

    def assert_nothing_lost(self):
        rows = self.course.resources.filter(pk__in=[*self.saved, *self.deleted])
        assert not rows.filter(state="failed", published=True).exists()
        # One that fails is published again once it can be read.
        stored = {r.pk: Saved(r.body, r.published or bool(r.approved), r.restricted) for r in rows}
        assert stored == self.saved
        standing = Correction.objects.filter(pk__in=self.corrections, undone=False)
        assert standing.count() == len(self.corrections)
        addresses = dict(Topic.objects.filter(course=self.course).values_list("pk", "address"))
        assert addresses.items() >= self.addresses.items()
        self.addresses = addresses

    def assert_all_mined(self):
        for resource in self.course.resources.filter(pk__in=self.saved).select_related("text"):
            assert resource.state == ("ready" if resource.body else "failed")
            if resource.body:
                assert resource.text.blocks[-1].text == resource.body

    def _chosen(self, number):
        ids = sorted(self.saved)
        return [self.course.resources.get(pk=ids[number % len(ids)])] if ids else []

    def _note(self, resource, **changes):
        self.saved[resource.pk] = replace(self.saved[resource.pk], **changes)

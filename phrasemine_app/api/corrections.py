"""An instructor's corrections to the topics."""

from datetime import datetime
from typing import Annotated

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from phrasemine_app.api.codecs import Address, Body, Id, Name, Page, Paging, from_row
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.models import Correction, Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.topics import arranging, curate
from phrasemine_app.services.topics.descriptions import described


class Asked(Body, tag_field="kind", tag=str.lower):
    """A correction that a client asks for, tagged with its `kind`."""


class Rename(Asked):
    topic: Address
    name: Name


class Hide(Asked):
    """Hide a topic. Its resources stay readable, unless `unpublish` makes drafts of them."""

    topic: Address
    unpublish: bool = False


class Merge(Asked):
    topic: Address
    into: Address


class Split(Asked):
    """Move these resources out of the topic, into a new one."""

    topic: Address
    resources: Annotated[list[Id], Meta(min_length=1, max_length=5000)]


class Pin(Asked):
    """Move the resource to the topic, or keep it there."""

    resource: Id
    topic: Address


class Ban(Asked):
    phrase: Name


class Regrain(Asked):
    """Finer topics throughout the course or, with false, broader ones.

    The same request is a repeat until a worker has applied it. To take a second step before then,
    give the first one's id as `after`. If nothing can change, the answer is a 400 that says so.
    """

    finer: bool
    after: Id | UnsetType = UNSET


class Create(Asked):
    """Add an empty topic, under another or at the top. Learners see it once it has resources."""

    name: Name
    under: Address | None = None


class MoveTopic(Asked, tag="move"):
    """Put the topic under another or, with null, at the top."""

    topic: Address
    under: Address | None


class Reorder(Asked):
    """Put the topic just before one of its siblings or, with null, after them all."""

    topic: Address
    before: Address | None


class Summarise(Asked):
    """Replace the topic's summary. An empty text brings back the mined one."""

    topic: Address
    text: Annotated[str, Meta(max_length=curate.SUMMARY_LENGTH)]


class Distinct(Asked):
    """Say that a resource which is marked as a duplicate is not one."""

    resource: Id


AnyCorrection = (Rename | Hide | Merge | Split | Pin | Ban | Regrain) | (
    Create | MoveTopic | Reorder | Summarise | Distinct
)


class CorrectionOut(Struct):
    """A correction. `mined` turns true once a worker has applied it.

    `standing` is false while it has no effect, and `lapse` then says why.
    """

    id: int
    kind: str
    description: str
    topic: str | None
    resource: int | None
    created: datetime
    mined: bool
    standing: bool
    lapse: str


class Corrections(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[CorrectionOut]:
        """List the corrections that are not undone, the latest first."""
        return self.page(query, selectors.staff.corrections(self.viewer), _out)

    @operation(201, staff=True)
    def post(self, body: AnyCorrection) -> CorrectionOut:
        """Make a correction to the topics.

        A request that repeats a standing correction answers with that one.
        """
        return _out([self._make(body)])[0]

    def _make(self, asked: AnyCorrection) -> Correction:
        course, author = self.viewer.course, self.request.user
        match asked:
            case Rename(topic, name):
                return curate.rename(self._topic(topic), name, author)
            case Hide(topic, unpublish):
                return curate.hide(self._topic(topic), author, unpublish=unpublish)
            case Merge(topic, into):
                return curate.merge(self._topic(topic), self._topic(into), author)
            case Split(topic, ids):
                return curate.split(self._topic(topic), self._placed(ids), author)
            case Pin(resource, topic):
                return curate.pin(self._placed([resource])[0], self._topic(topic), author)
            case Ban(phrase):
                return curate.ban(course, phrase, author)
            case Regrain(finer, after):
                known = arranging.last_step(course, mined=True) if after is UNSET else after
                return arranging.regrain(course, finer=finer, author=author, after=known)
            case Create(name, under):
                return arranging.create(course, name, self._optional(under), author)
            case MoveTopic(topic, under):
                return arranging.move(self._topic(topic), self._optional(under), author)
            case Reorder(topic, before):
                return arranging.reorder(self._topic(topic), self._optional(before), author)
            case Summarise(topic, text):
                return curate.summarise(self._topic(topic), text, author)
            case Distinct(resource):
                return curate.distinguish(self._placed([resource])[0], author)

    def _optional(self, address: str | None) -> Topic | None:
        return None if address is None else self._topic(address)

    def _topic(self, address: str) -> Topic:
        """Find a topic by address, even a retired one that a repeated request may name."""
        if (topic := self.viewer.course.topics.filter(address=address).first()) is None:
            raise ValidationError(_("The course has no topic %s now.") % address)
        return topic

    def _placed(self, ids: list[int]) -> list[Resource]:
        found = self.viewer.placements().in_bulk(ids)
        if missing := set(ids) - found.keys():
            raise ValidationError(_("The course has no mined resource %d.") % min(missing))
        return [placement.resource for placement in found.values()]


class OneCorrection(CourseEndpoint):
    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Undo a correction."""
        curate.undo(get_object_or_404(self.viewer.corrections(), pk=id))


def _out(corrections: list[Correction]) -> list[CorrectionOut]:
    return [
        from_row(
            CorrectionOut,
            each,
            description=sentence,
            topic=each.topic.address if each.topic else None,
            resource=each.resource_id,
            standing=not lapse,
            lapse=lapse,
        )
        for each, sentence, lapse in described(corrections)
    ]

"""A resource's revisions: list, download, restore and delete them."""

from datetime import datetime

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from msgspec import Struct

from phrasemine_app.api.codecs import Page, Paging, from_row
from phrasemine_app.api.endpoint import operation
from phrasemine_app.api.resources import ResourceEndpoint
from phrasemine_app.api.schemas import ResourceOut
from phrasemine_app.models import Revision
from phrasemine_app.services.resources import revisions
from phrasemine_app.web.downloads import download


class RevisionOut(Struct):
    """Another version of a resource. One that is `waiting` was uploaded and not yet accepted."""

    id: int
    resource: int
    waiting: bool
    created: datetime
    title: str
    filename: str
    body: str
    format: str
    link: str


class Revisions(ResourceEndpoint):
    @operation(staff=True)
    def get(self, id: int, query: Paging) -> Page[RevisionOut]:
        """List a resource's revisions: any that is waiting, and then the latest first."""
        found = self.viewer.revisions().filter(resource=self.find(pk=id)).defer(None)
        return self.page(query, found, _described)


class OneRevision(ResourceEndpoint):
    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Delete a revision for good, or turn down one that is waiting."""
        found = get_object_or_404(self.viewer.revisions(), pk=id)
        revisions.delete(self.viewer.revisions().filter(pk=found.pk))


class RevisionFile(ResourceEndpoint):
    @operation(staff=True)
    def get(self, id: int) -> FileResponse:
        """Download a revision's file."""
        found = get_object_or_404(self.viewer.revisions().exclude(file=""), pk=id)
        return download(found.file, found.filename)


class Restore(ResourceEndpoint):
    @operation(staff=True)
    def post(self, id: int) -> ResourceOut:
        """Put a revision in place. The version that it replaces becomes a revision."""
        revisions.restore(found := get_object_or_404(self.viewer.revisions(), pk=id))
        return self.shown(pk=found.resource_id)


def _described(some: list[Revision]) -> list[RevisionOut]:
    return [from_row(RevisionOut, each, resource=each.resource_id, link=each.url) for each in some]

"""Upload documents and whole courses, and follow their import."""

from datetime import datetime
from typing import Annotated

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from phrasemine_app.api.codecs import Body, Page, Paging, from_row, given
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.models import Upload
from phrasemine_app.services import selectors, uploads


class NewUpload(Body):
    file: UploadedFile  # type: ignore[type-arg]
    publish: Annotated[bool, Meta(description="Publish all that the source does not hide.")] = False
    restore_deleted: Annotated[bool, Meta(description="Add again what staff deleted.")] = False


class UploadOut(Struct):
    """An upload and its progress. It is done at the stage `mined` or `failed`.

    A document becomes `resource`. A package's resources have its `source`, and `failed` of them
    could not be read. Changes that are `waiting` are revisions, which learners do not see yet.
    """

    id: int
    name: str
    created: datetime
    stage: selectors.uploads.Stage
    error: str
    resource: int | None
    source: str
    remarks: list[str]
    added: int
    updated: int
    waiting: int
    unchanged: int
    failed: int


class UploadEndpoint(CourseEndpoint):
    def find(self, pk: int) -> Upload:
        return get_object_or_404(selectors.uploads.uploads(self.viewer), pk=pk)

    def described(self, some: list[Upload]) -> list[UploadOut]:
        return [
            from_row(
                UploadOut,
                upload,
                stage=row.stage,
                error=upload.error or (upload.resource.error if upload.resource else ""),
                resource=upload.resource_id,
                failed=row.counts.get("failed", 0),
            )
            for row in selectors.uploads.progress_of_uploads(self.viewer, some)
            for upload in [row.upload]
        ]


class Uploads(UploadEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[UploadOut]:
        """List uploads, the latest first."""
        return self.page(query, selectors.uploads.uploads(self.viewer), self.described)

    @operation(202, staff=True, form=NewUpload)
    def post(self, body: NewUpload) -> UploadOut:
        """Import a document, an archive, a course export or a catalogue."""
        upload = uploads.receive(self.viewer.course, **given(body))
        return self.described([upload])[0]


class OneUpload(UploadEndpoint):
    @operation(staff=True)
    def get(self, id: int) -> UploadOut:
        """See how far an import has come."""
        return self.described([self.find(id)])[0]

    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Forget an upload. The resources that came from it stay."""
        uploads.discard(self.viewer.uploads().filter(pk=self.find(id).pk))

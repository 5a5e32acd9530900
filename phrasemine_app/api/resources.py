"""Resources: list, read, add, change, upsert and delete them."""

from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType
from rest_framework.response import Response
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.api.codecs import Body, Id, Page, Paging, from_row, given
from phrasemine_app.api.endpoint import CourseEndpoint, operation
from phrasemine_app.api.schemas import ResourceOut, TopicLink, resources_out, topic_link
from phrasemine_app.blocks import BlockKind
from phrasemine_app.conf import options
from phrasemine_app.formats.document import NoticeKind, TextFormat
from phrasemine_app.formats.markup.parsing import body_of
from phrasemine_app.formats.reading import check_file
from phrasemine_app.models import Resource
from phrasemine_app.models.fields import KEY_LENGTH, TITLE_LENGTH, URL_LENGTH
from phrasemine_app.services import selectors
from phrasemine_app.services.resources import ingest
from phrasemine_app.web.downloads import download
from phrasemine_app.web.media import send_stored

NotesShared = Annotated[bool, Meta(description="Learners see speaker's notes.")]
FileShared = Annotated[bool, Meta(description="Learners get the file, whatever it holds.")]


class ResourceQuery(Paging):
    state: Literal["pending", "ready", "failed"] | UnsetType = UNSET
    published: bool | UnsetType = UNSET
    part_of: Id | UnsetType = UNSET
    source: Annotated[str, Meta(description="The name of an upload.")] | UnsetType = UNSET


class ResourceChanges(Body):
    """The fields to change. A new resource is by default a draft, in plain text.

    `section` has the names of its place in the outline, outermost first. With no `position`, a
    resource goes to the end of the section that it is put in.
    """

    title: Annotated[str, Meta(max_length=TITLE_LENGTH)] | UnsetType = UNSET
    body: str | UnsetType = UNSET
    format: TextFormat | UnsetType = UNSET
    link: Annotated[str, Meta(max_length=URL_LENGTH)] | UnsetType = UNSET
    published: bool | UnsetType = UNSET
    restricted: bool | UnsetType = UNSET
    section: list[str] | UnsetType = UNSET
    position: Annotated[int, Meta(ge=0, le=2 * 10**9)] | UnsetType = UNSET
    notes_shared: NotesShared | UnsetType = UNSET
    file_shared: FileShared | UnsetType = UNSET


class ResourceChangesForm(ResourceChanges):
    file: UploadedFile | UnsetType = UNSET  # type: ignore[type-arg]


class NewResource(ResourceChanges):
    key: Annotated[str, Meta(max_length=KEY_LENGTH)] | UnsetType = UNSET


class NewResourceForm(NewResource):
    file: UploadedFile | UnsetType = UNSET  # type: ignore[type-arg]


class Block(Struct):
    """A block of text. `place` is such as `page=12`, and `depth` is a heading's level."""

    text: str
    kind: BlockKind
    place: str
    depth: int


class TextOut(Struct):
    """A resource's text. `blocks` is empty until it is read, and only staff get the `body`."""

    blocks: list[Block]
    body: str | None
    format: str


class NoticeOut(Struct):
    """What could not be read or shown: its `kind`, how many, and at which `place` if it has one."""

    kind: NoticeKind
    count: int
    place: str


class HtmlOut(Struct):
    """A resource as sanitised HTML, whose pictures and files have addresses in this API."""

    html: str
    notices: list[NoticeOut]


class Related(Struct):
    """A related resource, with the `phrases` that both resources hold."""

    resource: ResourceOut
    phrases: list[str]


class ResourceEndpoint(CourseEndpoint):
    def find(self, **lookup: Any) -> Resource:
        return get_object_or_404(selectors.resources.listed(self.viewer), **lookup)

    def shown(self, **lookup: Any) -> ResourceOut:
        return resources_out(self, [self.find(**lookup)])[0]

    def remove(self, **lookup: Any) -> None:
        resource = self.find(**lookup)
        ingest.check_editable(resource)
        ingest.delete(resource)


class Resources(ResourceEndpoint):
    @operation()
    def get(self, query: ResourceQuery) -> Page[ResourceOut]:
        """List resources in reading order."""
        wanted = {k: v for k, v in given(query).items() if k not in Paging.__struct_fields__}
        found = selectors.resources.named_list(self.viewer, "").filter(**wanted)
        return self.page(query, found, lambda some: resources_out(self, some))

    @operation(201, staff=True, form=NewResourceForm)
    def post(self, body: NewResource) -> ResourceOut:
        """Add a text, a link or one file."""
        return self.shown(pk=ingest.add_resource(self.viewer.course, **_fields(body)).pk)


class OneResource(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> ResourceOut:
        """Get a resource."""
        return self.shown(pk=id)

    @operation(staff=True, form=ResourceChangesForm)
    def patch(self, id: int, body: ResourceChanges) -> ResourceOut:
        """Change, publish or unpublish a resource."""
        ingest.upsert(self.viewer.course, self.find(pk=id).key, **_fields(body))
        return self.shown(pk=id)

    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Delete a resource, with its parts and its file."""
        self.remove(pk=id)


class ResourceByKey(ResourceEndpoint):
    @operation()
    def get(self, key: str) -> ResourceOut:
        """Get a resource by its key."""
        return self.shown(key=key)

    @operation(200, 201, staff=True, form=ResourceChangesForm)
    def put(self, key: str, body: ResourceChanges) -> ResourceOut:
        """Change the resource with this key, or add it."""
        resource, created = ingest.upsert(self.viewer.course, key, **_fields(body))
        return Response(self.shown(pk=resource.pk), 201 if created else 200)  # type: ignore[return-value]

    @operation(204, staff=True)
    def delete(self, key: str) -> None:
        """Delete a resource by its key."""
        self.remove(key=key)


class Text(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> TextOut:
        """Get a resource's text."""
        resource = self.find(pk=id)
        body = resource.body if self.viewer.is_staff else None
        read = selectors.resources.blocks(self.viewer, selectors.resources.current_text(resource))
        blocks = [from_row(Block, block) for block in read]
        return TextOut(blocks, body, resource.format)


class Html(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> HtmlOut:
        """Get a resource as HTML, with notices of what could not be shown."""
        resource = self.find(pk=id)
        sheets, notices = selectors.renditions.shown(self.viewer, resource)
        root = body_of(LexborHTMLParser("".join(["<body>", *(sheet.html for sheet in sheets)])))
        notices += selectors.links.resolve(self.viewer, resource, root, self._address)
        return HtmlOut(root.inner_html or "", [from_row(NoticeOut, each) for each in notices])

    def _address(self, name: str, *ids: object) -> str:
        if name == "resource":
            return self.page_url(name, *ids)
        route = {"picture": "resource_picture", "media": "resource_file"}[name]
        return self.absolute(
            reverse(f"phrasemine:api:{route}", args=[self.viewer.course.slug, *ids])
        )


class Picture(ResourceEndpoint):
    @operation()
    def get(self, id: int, name: str) -> HttpResponseBase:
        """Get a picture that a resource's HTML shows."""
        if found := selectors.renditions.picture(self.viewer, self.find(pk=id), name):
            return send_stored(self.request, *found)
        raise Http404


class Original(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> FileResponse:
        """Download a resource's file."""
        if (whole := selectors.resources.original(self.viewer, self.find(pk=id))) is None:
            raise Http404
        return download(whole.file, whole.filename)


class Retry(ResourceEndpoint):
    @operation(202, staff=True)
    def post(self, id: int) -> ResourceOut:
        """Read a failed resource again."""
        ingest.retry(self.find(pk=id))
        return self.shown(pk=id)


class ResourceTopics(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> list[TopicLink]:
        """List a resource's topics, its home first."""
        home, also = selectors.resources.topics_of(self.viewer, self.find(pk=id))
        return [topic_link(topic) for topic in (home, *also) if topic]


class RelatedResources(ResourceEndpoint):
    @operation()
    def get(self, id: int) -> list[Related]:
        """List the nearest resources, and why they are near."""
        placement = getattr(self.find(pk=id), "placement", None)
        phrases = {
            relation.resource.pk: relation.phrases
            for relation in (
                selectors.resources.related(self.viewer, placement) if placement else []
            )
        }
        found = resources_out(self, selectors.resources.listed(self.viewer).filter(pk__in=phrases))
        by_id = {resource.id: resource for resource in found}
        return [Related(by_id[pk], shared) for pk, shared in phrases.items() if pk in by_id]


def _fields(body: ResourceChanges) -> dict[str, Any]:
    """Turn a request's body into model fields. A file replaces a text, and a text a file."""
    fields = {"url" if name == "link" else name: value for name, value in given(body).items()}
    has_text = bool(fields.get("body", "").strip())
    if "file" in fields:
        if has_text:
            raise ValidationError(_("Give a file or a text, not both."))
        check_file(fields["file"].name, fields["file"].size, options().limits)
        return fields | {"body": ""}
    return fields | {"file": ""} if has_text else fields

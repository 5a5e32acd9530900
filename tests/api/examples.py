"""A course with a row of every kind, and a sound request for each of the API's operations."""

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from phrasemine_app.api.openapi import operations
from phrasemine_app.api.urls import endpoints
from phrasemine_app.models import Group, Learner, Rendition, Upload
from phrasemine_app.services import uploads
from phrasemine_app.services.access import viewer_for
from phrasemine_app.services.learners import activity, own_profile, teams
from phrasemine_app.services.resources import renditions
from phrasemine_app.services.selectors.outline import section_id
from testkit.samples import drawn, pdf
from tests.views.filled import add_read, filled_course, member


def peopled_course(more=0):
    """With `more`, every list is longer by so many."""
    it = filled_course(more=more)
    _add_media(it)
    it.instructor = member(it.course, "ida", "instructor")
    it.learner = member(it.course, "lee", "learner")
    it.classmate = member(it.course, "cam", "learner")
    own = viewer_for(it.learner, it.course)
    activity.record_view(own, it.friction.pk)
    it.interest = own_profile.add_interest(own, "inertia")
    for number in range(1 + more):
        it.group = Group.objects.create(course=it.course, number=number + 1)
        member(it.course, f"classmate{number}", "learner")
        it.team_set = teams.build(viewer_for(it.instructor, it.course), "Labs", 2, "mixed")
        teams.save(it.team_set)
        teams.add_team(it.team_set)
        it.upload = uploads.receive(it.course, SimpleUploadedFile("term.jsonl", b"{}"))
    Upload.objects.update(state="imported")
    it.course.pending.all().delete()
    grouped = {"group": it.group, "shares": [[it.forces.pk, 1]], "active": True}
    it.course.learners.update(**grouped, progress=Learner.Progress.CURRENT)
    return it


def _add_media(it):
    it.photo = add_read(it.course, "Sledge", file=ContentFile(b"PNG", "sledge.png"), kind="picture")
    it.captions = add_read(it.course, "Talk", file=ContentFile(b"WEBVTT", "a.vtt"), kind="captions")
    it.picture = it.friction.held_pictures.create(
        name="a1", media_type="image/png", file=it.photo.file.name
    )
    paper = ContentFile(pdf([drawn("Sledges", 700)]), "sledges.pdf")
    it.paper = add_read(it.course, "Paper", file=paper, kind="document")
    it.course.resources.filter(pk=it.paper.pk).update(pages=[[1, 612, 792]], withheld=[])
    Rendition.objects.create(resource=it.photo, thumbnail=b"RIFF")
    sheets = renditions.pack('<img src="asset:a1">')
    Rendition.objects.create(resource=it.friction, packed_sheets=sheets, pictures=["asset:a1"])


def arguments(it, route):
    """What fills the gaps in an address."""
    ids = {
        "members": it.course.memberships.get(user=it.classmate).pk,
        "resources": it.book.pk if route.name == "resource_file" else it.friction.pk,
        "revisions": it.revision.pk,
        "uploads": it.upload.pk,
        "outline": section_id(it.friction.section),
        "topics": it.forces.address,
        "corrections": it.correction.pk,
        "glossary": "force",
        "concepts": it.force.number,
        "interests": it.interest.pk,
        "groups": it.group.number,
        "team-sets": it.team_set.pk,
    }
    before_id = str(route.pattern).partition(":id>")[0].rpartition("/<")[0].rpartition("/")[2]
    values = {"slug": it.course.slug, "key": it.friction.key, "id": ids.get(before_id)}
    values |= {"name": it.picture.name, "number": 1}
    return {name: values[name] for name in route.pattern.converters}


def sound_requests(it):
    """Each operation's name and method, with the keyword arguments for a test client."""
    bodies = {
        "courses": {"slug": "art", "title": "Art"},
        "members": {"people": ["otto"]},
        "resources": {"body": "Cells"},
        "corrections": {"kind": "hide", "topic": it.cells.address},
        "activity": {"events": [{"learner": "lee", "resource": it.work.key}]},
        "profile": {"opted_out": True},
        "profile_activity": {"resource": it.work.pk},
        "profile_topic": {"stance": "followed"},
        "profile_topics": {"topics": [it.cells.address]},
        "team_set": {"name": "Studios"},
        "profile_interests": {"text": "cells"},
        "team_sets": {"name": "Pairs", "size": 2},
        "team_moves": {"learner": it.course.learners.first().pk, "team": 1},
    }
    for route, method, _ in operations(endpoints):
        request = {"path": reverse(f"phrasemine:api:{route.name}", kwargs=arguments(it, route))}
        if method == "get":
            request["data"] = {"q": "net force"}
        elif route.name == "uploads":
            request["data"] = {"file": SimpleUploadedFile("notes.md", b"Cells")}
        else:
            request |= {"data": bodies.get(route.name, {}), "content_type": "application/json"}
        yield route.name, method, request

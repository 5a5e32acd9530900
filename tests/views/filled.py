"""A course with something of everything that the pages show, written straight into the tables.

The engine plays no part, so these tests do not move when its topics do.
"""

from types import SimpleNamespace

import msgspec
from django.contrib.auth import get_user_model
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from phrasemine_app.blocks import Block
from phrasemine_app.engine.concepts.headwords import headword
from phrasemine_app.engine.contract import codec, corrections
from phrasemine_app.engine.search.building import build
from phrasemine_app.engine.text.analysis import ANALYSER_VERSION, analyse
from phrasemine_app.models import (
    Activity,
    Concept,
    Correction,
    Course,
    Definition,
    Group,
    Keyphrase,
    Learner,
    Membership,
    Mention,
    Overlap,
    Pending,
    Placement,
    Resource,
    ResourceText,
    Revision,
    SearchTally,
    Term,
    Topic,
)
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, teams
from phrasemine_app.services.mining.search_index import IndexChanges, store_index, to_index
from phrasemine_app.services.selectors.outline import section_id
from tests.replaying import build_once

TEXT = "The net force sets the acceleration. Kinetic friction lowers the net force on a sledge."


def address(name, course, *args):
    return reverse(f"phrasemine:{name}", args=[course.slug, *args])


def add_topic(course, label, parent=None, size=2, **fields):
    sizes = dict.fromkeys(("size", "own_size", "staff_size", "staff_own_size"), size)
    topic = Topic.objects.create(
        course=course,
        number=course.topics.count() + 1,
        label=label,
        parent=parent,
        summary=f"All about {label}.",
        histogram=[0, 1, 3, 5, 1, 0, 0, 0, 0, 0, 0],
        changed=timezone.now(),
        **sizes | fields,
    )
    topic.path = f"{parent.path if parent else ''}{topic.pk}/"
    topic.save()
    Keyphrase.objects.create(topic=topic, rank=0, text=f"{label} basics")
    return topic


def add_read(course, title, text=TEXT, *, blocks=None, state="ready", **fields):
    """A resource as a worker leaves it after reading."""
    fields = {"published": True, "position": course.resources.count(), **fields}
    body = "" if blocks or "file" in fields else text
    resource = Resource.objects.create(course=course, title=title, body=body, **fields)
    Resource.objects.filter(pk=resource.pk).update(state=state, withheld=[])
    resource.refresh_from_db()
    Pending.objects.filter(course=course).delete()
    blocks = blocks or [Block(text)]
    ResourceText.objects.create(
        resource=resource,
        version=resource.version,
        packed_blocks=codec.dump(blocks),
        analysis=codec.dump(analyse(title, blocks, "en")),
        stamp=f"{ANALYSER_VERSION} en",
    )
    return resource


def add_placed(course, title, topic, related=(), centrality=0.5, duplicate_of=None, **fields):
    resource = add_read(course, title, **fields)
    Placement.objects.create(
        resource=resource,
        course=course,
        topic=topic,
        centrality=centrality,
        keyphrases=["net force"],
        summary=f"A summary of {title}.",
        related=[other.pk for other in related],
        duplicate_of=duplicate_of,
    )
    return resource


def add_concept(course, label, resources, parent=None):
    number = course.concepts.count() + 1
    concept = Concept.objects.create(course=course, number=number, label=label, parent=parent)
    term = Term.objects.create(
        course=course, number=number, concept=concept, text=label, headword=headword(label)
    )
    Mention.objects.bulk_create(Mention(term=term, resource=each) for each in resources)
    defined = {"headword": term.headword, "term": label, "marked": True, "score": 2}
    for each in resources[-2:]:
        text = f"A {label} is what {each.title} is about."
        Definition.objects.create(course=course, resource=each, text=text, **defined)
    return concept


def add_correction(topic, instruction):
    data = msgspec.to_builtins(instruction)
    return Correction.objects.create(
        course=topic.course, kind=data["type"].lower(), data=data, topic=topic
    )


def index(course):
    """Make all that has been read searchable."""
    sources, dropped = to_index(course.pk, {}, "en", mined=None)
    store_index(course.pk, IndexChanges(build(sources), dropped))


def filled_course(slug="science", more=0):
    """With `more`, every list on every page is longer by so many."""
    return build_once(("filled", slug, more), lambda: _fill(slug, more))


def _fill(slug, more):
    it = SimpleNamespace()
    course = it.course = Course.objects.create(slug=slug, title=slug.title())
    it.physics = add_topic(course, "Physics", size=6)
    it.mechanics = add_topic(course, "Mechanics", it.physics, size=4)
    it.forces = add_topic(course, "Forces", it.mechanics, size=3)
    it.energy = add_topic(course, "Energy", it.physics)
    it.cells = add_topic(course, "Cells")
    it.work = add_placed(course, "Work", it.energy)
    it.membrane = add_placed(course, "The cell membrane", it.cells)
    it.inertia = add_placed(course, "Inertia", it.forces, [it.work], centrality=0.2)
    near, section = [it.inertia, it.work], ["Week 2", "Lab"]
    it.friction = add_placed(course, "Friction", it.forces, near, centrality=0.9, section=section)
    Topic.objects.filter(pk=it.forces.pk).update(summary_source=it.friction.pk)
    it.motion = add_placed(course, "Motion", it.mechanics, [it.work])
    it.book = add_read(course, "A book", file=ContentFile(b"%PDF-1.7", "book.pdf"))
    pages = [Block("Falling", "heading", place="page=3", depth=1), Block(TEXT, place="page=4")]
    it.chapter = add_placed(
        course, "Chapter one", it.forces, [it.work], blocks=pages, part_of=it.book, place="page=3"
    )
    Resource.objects.filter(pk=it.chapter.pk).update(kind="document")
    it.revision = Revision.objects.create(
        resource=it.friction, title="Friction", file=ContentFile(b"Rough.", "old.txt"), waiting=True
    )
    it.stray = add_placed(course, "Syllabus", None)
    it.copy = add_placed(course, "Work again", it.energy, duplicate_of=it.work)
    it.draft = add_read(course, "Answer key", published=False)
    it.failed = add_read(course, "Scan", published=False, state="failed")
    Resource.objects.filter(pk=it.failed.pk).update(error="The file has no text.")
    add_read(course, "Waiting", published=False, state="pending")
    Overlap.objects.create(resource=it.work, topic=it.forces)
    Overlap.objects.create(resource=it.work, topic=it.mechanics)
    Overlap.objects.create(resource=it.friction, topic=it.energy)
    it.force = add_concept(course, "force", [it.friction, it.inertia, it.work, it.chapter])
    it.net_force = add_concept(course, "net force", [it.friction], it.force)
    subject = corrections.Subject(it.forces.number, (it.friction.pk,))
    it.correction = add_correction(it.forces, corrections.Pin(it.friction.pk, subject))

    for n in range(more):
        beside = [add_topic(course, f"Topic {n}", up) for up in (None, it.physics, it.mechanics)]
        far = add_placed(course, f"Far {n}", beside[0], duplicate_of=it.work, section=[f"{n}"])
        near = add_placed(course, f"Near {n}", it.forces, [far], part_of=it.book)
        add_placed(course, f"Stray {n}", None)
        Revision.objects.create(resource=it.friction, body=f"Version {n}", format="text")
        add_read(course, f"Draft {n}", published=False, state="failed")
        Overlap.objects.create(resource=far, topic=it.forces)
        add_concept(course, f"term {n}", [near, it.friction])
        add_concept(course, f"narrow term {n}", [near], it.force)
        Mention.objects.create(term=it.force.terms.get(), resource=far)
        add_correction(it.forces, corrections.Rename(subject, f"Name {n}"))
        placement = Placement.objects.get(pk=it.friction.pk)
        placement.related.append(far.pk)
        placement.save()
    index(course)
    return it


def with_class(it, more=0):
    """Add learners, with groups, teams and searches. With `more`, each list is longer."""
    course, today, read = it.course, activity.today(), [it.inertia, it.friction]
    broad = Group.objects.create(course=course, number=1)
    facts = {
        "subject": [[each.pk, 0.5] for each in read],
        "evidence": [[None, 2, 2.0, 0.5], *([each.pk, 2, 1.0, 0.2] for each in read)],
    }
    groups = [course.groups.create(number=n + 2, parent=broad, **facts) for n in range(2 + more)]
    for n, group in enumerate([*groups, None] * (2 + more)):
        learner = Learner.objects.create(
            course=course, key=f"k{n}", name=f"Kim {n}", group=group, active=bool(group)
        )
        Learner.objects.filter(pk=learner.pk).update(shares=[[it.forces.pk, 0.9]])
        day = today - 30 * (n % 2)  # half of them have stopped
        Activity.objects.bulk_create(
            Activity(learner=learner, resource=each, kind="view", day=day) for each in read
        )
        asked = {"digest": n, "text": f"query {n}", "found": n % 2, "searches": 3, "listed": 3}
        SearchTally.objects.create(course=course, since=today, **asked)
    it.group = groups[0]
    it.teams = teams.build(Viewer(course, is_staff=True), "Labs", 2, "similar", saved=True)
    return it


def reading_pages(it):
    """Every page that a learner may open, by name."""
    course = it.course
    return {
        "courses": reverse("phrasemine:courses"),
        "home": address("course", course),
        "zoomed": address("course", course) + f"?zoom={it.mechanics.address}",
        "outline": address("outline", course),
        "section": address("outline", course) + f"?section={section_id(['Week 2'])}",
        "broad topic": address("topic", course, it.mechanics.address),
        "topic": address("topic", course, it.forces.address),
        "resources": address("resources", course),
        "resource": address("resource", course, it.friction.pk) + "?mark=net+force",
        "book": address("resource", course, it.book.pk),
        "chapter": address("resource", course, it.chapter.pk),
        "search": address("search", course) + "?q=net+force",
        "no results": address("search", course) + "?q=absent",
        "glossary": address("glossary", course),
        "term": address("term", course, "force"),
        "concepts": address("concepts", course),
        "concept": address("concept", course, it.force.number),
    }


def staff_pages(it):
    """The pages for staff alone, by name, of a course `with_class`."""
    course = it.course
    return {
        "dashboard": address("dashboard", course),
        "organise": address("organise", course),
        "settings": address("course_settings", course),
        "delete the course": address("course_delete", course),
        "people": address("people", course),
        "corrections": address("corrections", course),
        "editor": address("editor", course) + f"?topic={it.forces.address}&q=a",
        "upload": address("upload", course),
        "groups": address("groups", course),
        "group": address("group", course, it.group.number),
        "ungrouped": address("ungrouped", course),
        "report": address("attention", course),
        "team sets": address("team_sets", course),
        "teams": address("team_set", course, it.teams.pk),
        "download teams": address("teams_download", course, it.teams.pk),
        "logs": address("logs", course),
        "review": address("review", course),
        "add": address("add", course),
        "edit": address("edit", course, it.friction.pk),
        "delete": address("delete", course, it.friction.pk),
        "revisions": address("revisions", course, it.friction.pk),
        "revision": address("revision", course, it.revision.pk),
        "move": address("move", course, it.friction.pk),
        "merge": address("merge", course, it.forces.address),
        "split": address("split", course, it.forces.address),
    }


def member(course, name, role, **flags):
    user, _ = get_user_model().objects.get_or_create(username=name, defaults=flags)
    if role:
        Membership.objects.create(course=course, user=user, role=role)
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client

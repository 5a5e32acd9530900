"""The glossary from a save to the pages, the API and the host's functions."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app import host
from phrasemine_app.models import Definition, Pending
from phrasemine_app.services.topics import curate, former_concepts
from tests.views.filled import address, client_of

OSMOSIS = "Osmosis is the diffusion of water across a membrane."
LESSON = f"**Osmosis**{OSMOSIS[7:]}\n\nlysis\n:   The bursting of a cell."
TALK = """Water is wet.

::: notes
A **socket** is a connection between two programs that run on different computers.
:::"""


@pytest.fixture
def lesson(course, add_lesson, mine):
    added = add_lesson("cells", 1, title="Water", body=LESSON, format="markdown")
    mine(course)
    return added


def texts(response, selector):
    return [node.text().strip() for node in LexborHTMLParser(response.text).css(selector)]


def test_terms_are_listed_with_their_definitions_and_can_be_filtered(course, lesson, learner):
    client, glossary = client_of(learner), address("glossary", course)
    page = client.get(glossary, {"show": "defined"})
    assert texts(page, "dt") == ["lysis", "Osmosis"]
    assert texts(page, "blockquote") == ["The bursting of a cell.", OSMOSIS]
    assert texts(client.get(glossary, {"filter": "MOS"}), "dt") == ["Osmosis"]
    assert texts(client.get(glossary, {"letter": "l"}), "dt") == ["lysis"]
    assert texts(client.get(glossary, {"filter": "%"}), "dt") == []
    assert "lysis" in texts(client.get(address("term", course, "osmosis")), ".pm-chip")


def test_a_definition_leads_to_its_place_on_a_page_with_its_key_terms(course, lesson, learner):
    page = client_of(learner).get(host.definition(course, learner, "lysis").get_absolute_url())
    assert texts(page, "dt #marked") == ["lysis"]
    assert texts(page, ".pm-key-terms summary") == ["Osmosis", "lysis"]
    assert [it.term for it in host.key_terms(lesson, learner)][:2] == ["Osmosis", "lysis"]


@pytest.mark.parametrize(
    ("query", "shown"), [('"OSMOSIS"', 1), ("What is osmosis?", 1), ("osmosis in roots", 0)]
)
def test_a_search_for_a_term_shows_its_definition(course, lesson, learner, query, shown):
    client = client_of(learner)
    page = client.get(address("search", course), {"q": query})
    assert texts(page, ".pm-definition blockquote") == [OSMOSIS] * shown
    answer = client.get(address("api:definition", course), {"q": query}).json()["definition"]
    assert (answer and answer["text"]) == (OSMOSIS if shown else None)


def test_the_api_and_the_host_give_the_same_glossary(course, lesson, learner, outsider):
    client = client_of(learner)
    listed = client.get(address("api:glossary", course)).json()["results"]
    assert [it["term"] for it in listed] == [it.term for it in host.glossary(course, learner)]
    one = client.get(address("api:term", course, "Osmosis")).json()
    assert (one["definition"]["text"], one["definition"]["resource"]["id"]) == (OSMOSIS, lesson.pk)
    assert host.glossary(course, outsider) == []
    assert host.definition(course, outsider, "osmosis") is None


@pytest.mark.parametrize(
    "change",
    [
        {"published": False},
        {"restricted": True},
        {"body": f"<!-- {LESSON} -->Osmosis."},
        {"body": f"Water is wet.\n\n::: notes\n{LESSON}\n:::"},
    ],
)
def test_a_definition_goes_with_its_source_at_once(course, lesson, learner, mine, change):
    for name, value in change.items():
        setattr(lesson, name, value)
    lesson.save()
    for _ in ("before a worker", "after it"):
        assert host.definition(course, learner, "osmosis") is None
        assert "bursting" not in client_of(learner).get(address("glossary", course)).text
        mine(course)
    lesson.published, lesson.restricted, lesson.body = True, False, LESSON
    lesson.save()
    mine(course)
    assert host.definition(course, learner, "osmosis").text == OSMOSIS


@pytest.mark.parametrize(
    ("name", "value", "is_shared"),
    [("title", "Ice", True), ("notes_shared", False, False), ("body", f"Ice. {TALK}", False)],
)
def test_notes_are_quoted_and_found_only_while_they_are_shared(
    course, add_lesson, learner, mine, name, value, is_shared
):
    talk = add_lesson("cells", 1, body=TALK, format="markdown", notes_shared=True)
    mine(course)
    setattr(talk, name, value)
    talk.save(update_fields=[name])
    assert bool(host.definition(course, learner, "socket")) is is_shared
    assert bool(host.search(course, learner, "socket")) is is_shared


def test_each_viewer_gets_the_best_definition_that_they_may_see(
    course, lesson, add_lesson, mine, learner, instructor
):
    body = "osmosis\n:   The answer to the first question."
    add_lesson("cells", 2, body=body, format="markdown", restricted=True)
    mine(course)
    assert host.definition(course, instructor, "osmosis").text.startswith("The answer")
    [entry] = host.glossary(course, learner, "osmosis")
    assert ([it.text for it in entry.definitions], entry.resources) == ([OSMOSIS], [])


def test_a_banned_term_has_no_definition_until_it_is_allowed(course, lesson, instructor, mine):
    ban = curate.ban(course, "lysis")
    for _ in ("before a worker", "after it"):
        assert list(Definition.objects.values_list("term", flat=True)) == ["Osmosis"]
        mine(course)
    curate.undo(ban)
    mine(course)
    assert host.definition(course, instructor, "lysis")


def test_a_ban_takes_the_definition_of_its_plural_at_once(course, add_lesson, learner, mine):
    add_lesson("cells", 1, body="antibodies\n:   Proteins that bind antigens.", format="markdown")
    mine(course)
    assert host.definition(course, learner, "antibody")
    curate.ban(course, "antibody")
    assert host.definition(course, learner, "antibody") is None


def test_a_former_concepts_address_leads_to_its_terms(mined_course, learner, mine, add_lesson):
    course, client = mined_course, client_of(learner)
    narrow = course.concepts.filter(children=None)
    before = {it.number: course.terms.get(number=it.heads[0]).text for it in narrow}
    former_concepts.record(course.pk, before.keys())
    course.concepts.all().delete()
    Pending.objects.create(course=course, job=Pending.Job.REBUILD)
    mine(course)
    assert min(course.concepts.values_list("number", flat=True)) > max(before)
    for number, lead in before.items():
        page = client.get(address("concept", course, number), follow=True)
        assert page.redirect_chain
        assert lead in texts(page, ".pm-hero .pm-chip")
        assert lead in client.get(address("api:concept", course, number)).json()["terms"]

    now = course.concepts.first().number
    course.resources.all().delete()
    mine(course)
    assert client.get(address("concept", course, now)).url == address("concepts", course)
    assert client.get(address("concept", course, 9999)).status_code == 404


def test_a_minor_term_with_no_definition_is_found_only_by_the_filter(
    course, add_lesson, mine, learner
):
    for number in range(4):
        add_lesson("cells", number, "It needs a **vacuole**." * (number == 0), format="markdown")
    mine(course)
    client, glossary = client_of(learner), address("glossary", course)
    listed = {term.lower() for term in texts(client.get(glossary), "dt")}
    assert {"vacuole", "nuclear envelope"} <= listed
    assert "cytoplasm" not in listed
    assert texts(client.get(glossary, {"filter": "cytopl"}), "dt") != []

"""Upload a correction, compare it, accept it, restore the old one, and open a deck's notes."""

import pytest
from playwright.sync_api import expect

from testkit import samples
from tests.services.importing.material import DUNES, ICE, TIDES, TIDES_2
from tests.views.filled import address

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def send(course, mine):
    def sent(page, name, content, *ticked):
        page.goto(address("upload", course))
        for label in ticked:
            page.get_by_label(label).check()
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        page.locator("#pm-files").set_input_files(file)
        expect(page.locator("#pm-uploads li").first).to_contain_text("Queued")
        mine(course)
        page.reload()

    return sent


def test_a_correction_waits_and_a_namesake_goes_beside(
    open_page, violations, send, course, instructor, learner, mine
):
    page, theirs = open_page(instructor), open_page(learner)
    send(page, "notes.txt", f"{ICE}\n\n{TIDES}".encode(), "Publish at once")
    send(page, "notes.txt", DUNES.encode())
    expect(page.get_by_text("Added beside different material")).to_be_visible()
    send(page, "notes.txt", f"{ICE}\n\n{TIDES_2}".encode())
    assert violations(page) == []
    theirs.goto(address("resource", course, course.resources.get(key="notes.txt").pk))
    expect(theirs.get_by_text(TIDES)).to_be_visible()

    page.get_by_role("link", name="Review and accept").click()
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("ins")).to_contain_text(TIDES_2)
    assert violations(page) == []
    page.get_by_role("button", name="Accept this version").click()
    mine(course)
    theirs.reload()
    expect(theirs.get_by_text(TIDES_2)).to_be_visible()

    page.get_by_role("link", name="Versions").click()
    assert violations(page) == []
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("button", name="Restore this version").click()
    mine(course)
    theirs.reload()
    expect(theirs.get_by_text(TIDES)).to_be_visible()


def test_an_instructor_opens_a_decks_notes(
    open_page, violations, send, course, instructor, learner, mine
):
    page, theirs = open_page(instructor), open_page(learner)
    deck = samples.pptx([samples.shape(TIDES)], notes={0: "Ask about the sun."})
    send(page, "deck.pptx", deck, "Publish at once")
    for each in (page, theirs):
        each.goto(address("resource", course, course.resources.get().pk))
    expect(theirs.get_by_text(TIDES)).to_be_visible()
    expect(theirs.get_by_text("Ask about the sun.")).to_have_count(0)
    expect(theirs.get_by_role("link", name="Original file")).to_have_count(0)
    assert violations(page) == []
    page.get_by_role("button", name="Show learners the notes").click()
    mine(course)
    theirs.reload()
    expect(theirs.get_by_text("Ask about the sun.")).to_be_visible()
    expect(theirs.get_by_role("link", name="Original file")).to_be_visible()

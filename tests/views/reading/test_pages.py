import shutil
import subprocess
import sys
import threading
from io import BytesIO

import pytest
from django.core.cache import cache
from django.core.files.base import ContentFile
from PIL import Image

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.isolation import parent
from phrasemine_app.formats.isolation.child import Converted
from phrasemine_app.formats.reading import read_file
from phrasemine_app.models import Resource
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import caching, work
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.texts import documents, drawings
from testkit.samples import drawn, pdf, pptx, prose, shape
from tests.views.filled import address
from tests.views.reading.material import texts, values

SIZE = (612, 200)
TIDES = drawn("The tide rises twice a day.", 150)


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(drawings, "PAGE_WIDTH", 306)
    cache.clear()


@pytest.fixture
def upload(send):
    return lambda pages, **options: send({"a.pdf": pdf(pages, size=SIZE, **options)})["a.pdf"]


@pytest.fixture
def get(as_learner):
    def got(resource, number, client=as_learner, name="drawn_page", **query):
        return client.get(address(name, resource.course, resource.pk, number), query)

    return got


def kept(resource):
    folder = drawings._folder(resource.file.name)
    return upload_storage().listdir(folder)[1] if upload_storage().exists(folder) else []


def test_pages_are_drawn_once_when_first_asked_for_and_the_text_is_a_click_away(
    upload, page, get, monkeypatch
):
    paper = upload([TIDES, "", drawn("Then it falls.", 100)])
    shown = page(paper)
    assert values(shown, ".pm-leaf", "id") == ["page=1", "page=3"]
    assert values(shown, ".pm-leaf img", "loading") == ["lazy", "lazy"]
    assert (kept(paper), texts(shown, ".pm-prose")) == ([], [])
    assert "?view=text" in values(shown, ".pm-switch a", "href")
    assert "twice a day" in texts(page(paper, view="text"), ".pm-prose")[0]
    first = get(paper, 1)
    assert Image.open(BytesIO(first.content)).size == (306, 100)
    monkeypatch.setattr(parent, "draw_isolated", None)
    assert get(paper, 1).content == first.content
    assert [get(paper, number).status_code for number in (0, 2, 4)] == [404] * 3


def test_the_web_process_loads_no_pdfium():
    script = (
        "import sys, django; django.setup(); import phrasemine_app.urls;"
        "sys.exit('pypdfium2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_phrase_is_marked_where_it_stands(upload, page, get):
    paper = upload([TIDES, drawn("A neap tide is low.", 100, x=306)])
    assert values(page(paper, mark="neap"), ".pm-leaf:has(#marked)", "id") == ["page=2"]
    found = get(paper, 2, name="drawn_marks", mark="NEAP", near="tide is low.").json()
    [(left, top, right, bottom)] = found["marks"]
    assert 51 < left < right < found["near"][0][0] < 57
    assert 44 < top < 50 < bottom < 53


def test_a_page_with_a_solution_is_for_staff_even_if_the_file_is_shared(
    upload, page, get, as_staff
):
    paper = upload([TIDES, drawn("Why? BEGIN SOLUTION The moon. END SOLUTION", 100)])
    Resource.objects.filter(pk=paper.pk).update(file_shared=True)
    assert get(paper, 2, as_staff).status_code == 200
    assert texts(page(paper, as_staff), ".pm-leaf .pm-badge") == ["Not shown to learners"]
    assert [get(paper, number).status_code for number in (1, 2)] == [200, 404]
    assert get(paper, 2, name="drawn_marks", mark="moon").status_code == 404
    assert "also holds a solution" in texts(page(paper), ".pm-leaf .pm-notice")[0]


def test_comments_and_hidden_layers_close_a_page_and_are_never_drawn(upload, page, get):
    comment = "<</Subtype/Square/Contents(Secret)/IC[0 0 0]/Rect[0 0 600 100]>>"
    paper = upload([TIDES + f"/OC /off BDC {drawn('Secret', 50)} EMC"], annotations=comment)
    assert get(paper, 1).status_code == 404
    assert "Only the text is shown" in page(paper).text()
    assert "twice a day" in texts(page(paper), ".pm-prose")[0]
    Resource.objects.filter(pk=paper.pk).update(file_shared=True)
    picture = Image.open(BytesIO(get(paper, 1).content)).convert("L")
    assert picture.crop((0, 0, 306, 40)).getextrema()[0] < 200
    assert picture.crop((0, 50, 306, 100)).getextrema()[0] > 245
    assert get(paper, 1, name="drawn_marks", mark="secret").json()["marks"] == []


@pytest.fixture
def book(send):
    """Roots is on pages 1 to 9, Stems on 9 to 16, and Leaves on 17 to 24."""
    pages = [
        "".join(drawn(prose(14, 99 * n + k), 680 - 12 * k) for k in range(45)) for n in range(24)
    ]
    pages[0] = drawn("Roots", 740, size=18) + pages[0]
    pages[8] += drawn("Stems", 100, size=18)
    pages[16] = drawn("Leaves", 740, size=18) + pages[16]
    whole = send({"book.pdf": pdf(pages)})["book.pdf"]
    return whole, *whole.parts.order_by("position")


def test_a_part_has_only_its_own_pages_and_none_that_shows_a_closed_part(book, page, get, as_staff):
    whole, roots, stems, _ = book

    def statuses(resource, *numbers, **options):
        return [get(resource, number, **options).status_code for number in numbers]

    assert values(page(stems), ".pm-leaf", "id") == [f"page={n}" for n in range(9, 17)]
    assert not page(whole).css(".pm-leaf")
    assert statuses(roots, 9, 10) + statuses(whole, 1, 2) == [200, 404, 200, 404]
    rows = Resource.objects.filter(pk=stems.pk)
    for closing in ({"published": False}, {"restricted": True}, {"body": "Rewritten."}):
        rows.update(**{"published": True, "restricted": False} | closing)
        assert statuses(roots, 8, 9) + statuses(stems, 12) == [200, 404, 404]
    rows.delete()
    assert statuses(roots, 9) + statuses(roots, 9, client=as_staff) == [404, 200]
    assert "a part that is not open" in texts(page(roots), ".pm-leaf .pm-notice")[0]


def test_a_draft_and_a_file_that_has_not_been_read_give_learners_no_page(upload, get, read):
    paper = upload([TIDES])
    before = get(paper, 1).content
    paper.file = ContentFile(pdf([drawn("It is another lesson.", 50)], size=SIZE), "a.pdf")
    paper.save()
    assert get(paper, 1).status_code == 404
    read()
    assert (get(paper, 1).status_code, get(paper, 1).content == before) == (200, False)
    Resource.objects.filter(pk=paper.pk).update(published=False)
    assert get(paper, 1).status_code == 404


def test_drawn_pages_go_with_the_last_row_that_has_their_file(
    upload, get, course, django_capture_on_commit_callbacks
):
    paper = upload([TIDES])
    get(paper, 1), get(paper, 1, name="drawn_marks")
    copy = copy_course(course, "next", "Next")
    assert copy.resources.get().pages == paper.pages
    for rows, left in ((course.resources, 2), (copy.resources, 0)):
        with django_capture_on_commit_callbacks(execute=True):
            rows.all().delete()
        assert len(kept(paper)) == left


def test_a_list_shows_the_first_page_that_every_learner_may_see(upload, as_learner, course):
    paper = upload([drawn("BEGIN SOLUTION 42 END SOLUTION", 20), f"0 0 612 99 re f {TIDES}"])
    cover = address("drawn_cover", course, paper.pk)
    assert cover in as_learner.get(address("resources", course)).text
    picture = Image.open(BytesIO(as_learner.get(cover).content)).convert("L")
    assert (picture.width, picture.getpixel((9, 90)) < 9) == (drawings.THUMBNAIL_WIDTH, True)


def test_a_half_written_picture_is_drawn_again_and_a_failure_is_not(upload, get, monkeypatch):
    paper = upload([TIDES, drawn("Then it falls.", 100)])
    whole = get(paper, 1).content
    with upload_storage().open(
        f"{drawings._folder(paper.file.name)}/{kept(paper)[0]}", "r+b"
    ) as file:
        file.truncate(50)
    assert get(paper, 1).content == whole
    tries = []

    def fail(*arguments):
        tries.append(arguments)
        raise ReadError("Too slow.")

    monkeypatch.setattr(parent, "draw_isolated", fail)
    assert ([get(paper, 2).status_code for _ in "12"], len(tries)) == ([404, 404], 1)


def test_a_scan_that_was_not_read_is_shown_and_can_be_read_again(
    upload, page, as_staff, course, monkeypatch
):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setattr(documents, "read_isolated", read_file)
    scan = upload(["612 0 0 200 0 0 cm /scan Do"])
    assert "is a scan" in texts(page(scan), ".pm-gaps")[0]
    assert values(page(scan), ".pm-leaf", "id") == ["page=1"]
    work.mine(course)
    retry = address("retry", course, scan.pk)
    assert retry in values(page(scan, as_staff), "form", "action")
    as_staff.post(retry)
    assert course.resources.get().version == scan.version + 1


def test_a_busy_server_asks_the_browser_to_try_again(upload, get, monkeypatch):
    monkeypatch.setattr(drawings, "_DRAWING", threading.Semaphore(0))
    monkeypatch.setattr(drawings, "_WAIT_SECONDS", 0)
    assert get(upload([TIDES]), 1).status_code == 429


def test_a_deck_is_converted_once_and_drawn_by_its_slides_numbers(send, page, get, monkeypatch):
    slides = [shape(title, "title") for title in ("Tides", "Secret", "Moons")]
    deck = send({"a.pptx": pptx(slides, hidden=[1])})["a.pptx"]
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert (page(deck).css(".pm-leaf"), get(deck, 1).status_code) == ([], 404)
    conversions = [Converted(pdf([TIDES, drawn("Moons", 99)], size=SIZE), [1, 3])]
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(parent, "convert_isolated", lambda *_: conversions.pop())
    caching.clear()  # as after the restart that follows an installation
    assert values(page(deck), ".pm-leaf", "id") == ["slide=1", "slide=3"]
    assert [get(deck, number).status_code for number in (1, 2, 3)] == [200, 404, 200]
    assert len(get(deck, 3, name="drawn_marks", mark="moons").json()["marks"]) == 1

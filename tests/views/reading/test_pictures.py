"""A picture is seen by those who may read the text that shows it, and lasts as long as that."""

from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.models import (
    HeldPicture,
    Illustration,
    MiningState,
    Pending,
    Rendition,
    Resource,
)
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.resources import ingest, revisions
from tests.conftest import lesson_text
from tests.views.filled import address
from tests.views.reading.material import WORDS, held, png, values

SHOWN = ".pm-prose img"
DECK = f"<p>{WORDS} {held(png())}</p>"


def statuses(client, urls):
    return [client.get(url).status_code for url in urls]


def row(resource):
    return Resource.objects.filter(pk=resource.pk)


def test_a_picture_has_its_size_and_is_sent_once(send, page, as_learner):
    shown = page(send({"a.html": f'{DECK}<img src="b.png" width="100">', "b.png": png()})["a.html"])
    assert values(shown, SHOWN, "height") == ["150", "75"]
    for url in values(shown, SHOWN, "src"):
        first = as_learner.get(url)
        assert (first.getvalue(), first["Content-Type"]) == (png(), "image/png")
        assert "private" in first["Cache-Control"]
        again = as_learner.get(url, headers={"If-None-Match": first["ETag"]})
        assert again.status_code == 304
        assert again["Content-Security-Policy"] == first["Content-Security-Policy"]


@pytest.mark.parametrize("change", [{"published": False}, {"restricted": True}], ids=str)
def test_pictures_go_with_their_page(course, send, page, as_learner, as_staff, change):
    deck = send({"a.html": f'{DECK}<img src="b.png">', "b.png": png("blue")})["a.html"]
    urls = [*values(page(deck), SHOWN, "src"), address("thumbnail", course, deck.pk)]
    assert statuses(as_learner, urls) == [200] * 3
    row(deck).update(**change)
    assert (statuses(as_learner, urls), statuses(as_staff, urls)) == ([404] * 3, [200] * 3)


@pytest.mark.parametrize("typed", [False, True])
def test_the_pictures_of_speakers_notes_are_shared_with_the_notes(
    send, page, read, as_learner, as_staff, typed
):
    said = '<img src="b.png">' + ("" if typed else held(png()))
    text = f'<p>{WORDS}</p><aside class="notes">Say {said}</aside>'
    deck = send({"a.html": text, "b.png": png("blue")})["a.html"]
    if typed:
        row(deck).update(file="", body=text, format="html")
    urls = values(page(deck, as_staff), SHOWN, "src")
    assert not page(deck).css(SHOWN)
    assert not row(deck).get().has_thumbnail
    assert set(statuses(as_learner, urls)) == {404}
    ingest.share(deck, notes=True)
    read()
    assert set(statuses(as_learner, urls)) == {200}
    ingest.share(deck, notes=False)
    assert set(statuses(as_learner, urls)) == {404}


def test_a_locked_picture_is_missing_for_learners(course, send, page, as_learner):
    tides = send({"a.md": f"{WORDS} ![](b.png)", "b.png": png()})["a.md"]
    urls = [*values(page(tides), SHOWN, "src"), address("thumbnail", course, tides.pk)]
    MiningState.lock(course.pk)
    Illustration.objects.update(held=True)
    assert statuses(as_learner, urls) == [404, 404]
    assert page(tides).css(".pm-absent")


def test_a_picture_shows_as_soon_as_its_date_has_passed(send, page, monkeypatch):
    tides = send({"a.md": f"{WORDS} ![](b.png)", "b.png": png()})["a.md"]
    soon = timezone.now() + timedelta(minutes=1)
    Illustration.objects.update(held=True, opens=soon)
    assert not page(tides).css(SHOWN)
    monkeypatch.setattr(timezone, "now", lambda: soon)
    assert page(tides).css(SHOWN)


def test_a_chapter_that_is_published_alone_shows_its_pictures_and_no_others(
    send, page, as_learner, as_staff
):
    def chapter(n):
        lessons = "".join(f"<p>{lesson_text('cells', f'{n}.{at}')}</p>" for at in range(20))
        pictures = f'{held(png(size=(200, 100 + n)))}<img src="{n}.png"><a href="#c0">First</a>'
        return f'<h1 id="c{n}">Cells {n}</h1><p>Look. {pictures}</p>{lessons}'

    beside = {f"{n}.png": png(size=(100 + n, 200)) for n in range(12)}
    book = send({"a.html": "".join(map(chapter, range(12))), **beside}, publish=False)["a.html"]
    first, second = book.parts.order_by("position")[:2]
    ingest.publish(row(second))
    assert statuses(as_learner, values(page(second), SHOWN, "src")) == [200, 200]
    others = values(page(first, as_staff), SHOWN, "src")
    borrowed = [url.replace(f"/{first.pk}/", f"/{second.pk}/") for url in others]
    assert statuses(as_learner, others + borrowed) == [404] * 4
    links = [values(page(second, who), ".pm-prose a", "href") for who in (as_learner, as_staff)]
    assert links == [[None], [f"{first.get_absolute_url()}#doc-c0"]]


def test_pictures_follow_revisions_copies_and_deletion(
    course, send, page, read, as_learner, django_capture_on_commit_callbacks
):
    deck = send({"a.html": DECK})["a.html"]
    [old], stored = values(page(deck), SHOWN, "src"), HeldPicture.objects.get().file.name
    copy = copy_course(course, "next", "Next")
    assert Rendition.objects.get(resource__course=copy).thumbnail
    with django_capture_on_commit_callbacks(execute=True):
        new = ContentFile(f"<p>{WORDS} {held(png('blue'))}</p>".encode(), "a.html")
        ingest.edit_resource(deck, file=new)
        assert statuses(as_learner, [old]) == [404]
        read()
    [source] = values(page(deck), SHOWN, "src")
    assert (as_learner.get(source).getvalue(), statuses(as_learner, [old])) == (png("blue"), [404])
    assert upload_storage().exists(stored)
    names = [stored, deck.held_pictures.get().file.name]
    with django_capture_on_commit_callbacks(execute=True):
        copy.delete()
        revisions.restore(deck.revisions.get())
        read()
        assert as_learner.get(old).getvalue() == png()
        names.append(deck.held_pictures.get().file.name)
        ingest.delete(deck)
    assert not any(map(upload_storage().exists, names))
    assert not Rendition.objects.exists()


def test_reading_a_mined_file_again_gives_it_html_and_mines_nothing(course, send, mine, read, page):
    deck = send({"a.html": DECK})["a.html"]
    mine(course)
    Rendition.objects.all().delete()
    assert not page(deck).css(SHOWN)
    Pending.objects.create(course=course, resource_id=deck.pk, job="read")
    read()
    assert page(deck).css(SHOWN)
    assert (row(deck).get().state, Pending.objects.count()) == ("ready", 0)


def test_a_list_shows_the_first_picture_that_is_no_ornament(course, send, as_learner):
    ornaments = "![](icon.png) ![](banner.png)" + " ![](logo.png)" * 3
    pictures = {
        "icon.png": png(size=(40, 40)),
        "banner.png": png(size=(900, 90)),
        "logo.png": png(),
    }
    files = {"a.md": f"{WORDS} {ornaments} ![](b.png)", "c.md": WORDS + ornaments, **pictures}

    def thumbnails():
        listed = LexborHTMLParser(as_learner.get(address("resources", course)).text)
        sent = map(as_learner.get, values(listed, ".pm-thumbnail", "src"))
        return [Image.open(BytesIO(each.content)).size for each in sent]

    send(files | {"b.png": png(size=(400, 800))})
    assert thumbnails() == [(96, 192)]
    send(files | {"b.png": png(size=(800, 400)), "alone.png": png()})
    assert sorted(thumbnails()) == [(200, 150), (288, 144)]


def test_a_drawing_can_run_nothing_even_when_it_is_opened_by_itself(course, send, page, as_learner):
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300" onload="run()">'
        '<!-- run() --><script>run()</script><rect width="9" height="9"/></svg>'
    )
    it = send({"a.md": f"{WORDS} ![](b.svg)", "b.svg": drawing, "alone.svg": drawing})
    assert values(page(it["a.md"]), SHOWN, "height") == ["450"]
    for each in (it["a.md"], it["alone.svg"]):
        for url in [*values(page(each), SHOWN, "src"), address("thumbnail", course, each.pk)]:
            response = as_learner.get(url)
            assert b"<rect" in response.content
            assert b"run()" not in response.content
            assert response["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


def test_a_missing_picture_is_not_filled_in_from_the_solutions(send, page):
    files = {"lab.md": "Draw the tide. ![](fig/plot.png)", "solutions/plot.png": png()}
    shown = page(send(files)["lab.md"])
    assert (len(shown.css(".pm-prose img")), len(shown.css(".pm-absent"))) == (0, 1)

"""A resource's page as a learner uses it. Other sites are stood in for, and never reached."""

import pytest
from playwright.sync_api import expect

from phrasemine_app.services import uploads
from phrasemine_app.services.resources import reading
from phrasemine_app.web import media
from tests.services.importing.material import archive
from tests.views.reading.material import CAPTIONS, WORDS, png, silence

pytestmark = pytest.mark.django_db(transaction=True)

FILLER = f"{WORDS} " * 60
LESSON = f"""
## Heights

|{" Port |" * 8}
|{"---|" * 8}
|{" 1 234.5 |" * 8}

$${" + ".join(["h_1"] * 20)}$$

```python
def height(hours):  # in metres
    return round(2.5 * hours), "a line that is too long for a phone"
```

<dl><dd>Indented</dd></dl><ul><ul><li>Nested</li></ul></ul><a href="talk.vtt"><img src="a.png"></a>

## Elsewhere

<iframe src="https://www.youtube.com/embed/abcdefghijk?start=9" title="Tides"></iframe>

![A buoy](https://example.org/buoy.png)

{FILLER}

## Springs

A **spring** tide. {FILLER}
"""


def test_a_learner_reads_watches_and_seeks(
    course, learner, open_page, live_server, violations, monkeypatch
):
    monkeypatch.setattr(media, "_OPEN_RANGE", 20_000)  # the recording comes in pieces
    files = {"tides.md": LESSON, "a.png": png(), "talk.vtt": CAPTIONS, "talk.wav": silence()}
    uploads.receive(course, archive(files), folder="term", publish=True)
    uploads.unpack_next(course.pk)
    reading.read_batch(course.pk)
    page = open_page(learner, color_scheme="dark", viewport={"width": 360, "height": 740})
    called = []

    def stand_in(route):
        called.append((route.request.url, route.request.headers.get("referer")))
        route.fulfill(body=png(), content_type="image/png")

    page.context.route(lambda url: not url.startswith(live_server.url), stand_in)
    page.goto(course.resources.get(source_path="tides.md").get_absolute_url() + "?mark=spring+tide")
    expect(page.locator("#marked")).to_be_in_viewport()
    assert violations(page) == []
    page.emulate_media(color_scheme="light")
    assert violations(page) == []

    for name in ("Table", "Formula"):
        page.get_by_role("group", name=name).press("ArrowRight")
        page.locator(":focus").evaluate(
            "e => e.scrollLeft || new Promise(r => e.onscroll = () => r())"
        )
    assert page.locator("td").first.bounding_box()["height"] < 45  # the number is on one line

    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 740})
        expect(page.get_by_text("On this page").filter(visible=True)).to_have_count(1)

    assert called == []
    with page.expect_response("https://www.youtube-nocookie.com/**"):
        page.get_by_role("link", name="Play: Tides").click()
    page.get_by_role("link", name="Show the picture from example.org").click()
    expect(page.get_by_role("img", name="A buoy")).to_be_visible()
    player = "https://www.youtube-nocookie.com/embed/abcdefghijk?autoplay=1&rel=0&start=9"
    assert called[0] == (player, f"{live_server.url}/")
    assert [(url, referrer or None) for url, referrer in called[1:]] == [
        ("https://example.org/buoy.png", None)
    ]

    page.get_by_role("link", name="Open", exact=True).click()
    page.get_by_role("link", name="0:07").click()
    assert page.locator("audio").evaluate("e => e.currentTime") >= 7
    expect(page.locator(".pm-now")).to_contain_text("Then it falls.")
    state = "e => [e.seekable.end(0), e.textTracks[0].cues.length]"
    assert page.locator("audio").evaluate(state) == [10, 3]
    assert violations(page) == []

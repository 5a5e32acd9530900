"""Recordings with their captions, and the players of other sites."""

import pytest

from phrasemine_app.formats.readers.captions import as_track
from phrasemine_app.models import Resource
from phrasemine_app.services.resources import ingest
from phrasemine_app.web import media
from phrasemine_app.web.embeds import embed
from tests.views.filled import address
from tests.views.reading.material import CAPTIONS, WORDS, texts, values


def playing(shown):
    """The ids of the page's recording and of its tracks."""
    return [int(url.split("/")[-3]) for url in values(shown, ".pm-stage [src]", "src")]


def test_a_recording_plays_with_the_captions_of_its_name(send, page):
    captions = ["1/talk.vtt", "1/talk.es.vtt", "1/talk 2.vtt", "2/talk.vtt", "text/song.vtt"]
    files = ["1/talk.mp4", "2/talk.mp4", "sound/song.mp3"]
    it = send({name: f"{CAPTIONS}{name}" for name in captions} | {name: name for name in files})
    talk = [it[name].pk for name in ("1/talk.mp4", "1/talk.vtt", "1/talk.es.vtt")]
    assert playing(page(it["1/talk.vtt"])) == playing(shown := page(it["1/talk.mp4"])) == talk
    assert values(shown, "track", "srclang") == [None, "es"]
    assert texts(shown, ".pm-watch .pm-place") == ["0:01", "0:07"]
    assert playing(page(it["text/song.vtt"])) == [it["sound/song.mp3"].pk, it["text/song.vtt"].pk]
    ingest.unpublish(Resource.objects.filter(source_path__in=["2/talk.mp4", "text/song.vtt"]))
    assert playing(page(it["2/talk.vtt"])) == playing(page(it["1/talk 2.vtt"])) == []
    assert playing(shown := page(it["sound/song.mp3"])) == [it["sound/song.mp3"].pk]
    assert not shown.css(".pm-place")


def test_a_zoom_recording_plays_with_its_transcript(send, page):
    video, words = (f"GMT20240301-090000_Recording{end}" for end in ("_640x360.mp4", ".cc.vtt"))
    it = send({video: "film", words: CAPTIONS})
    assert playing(page(it[video])) == playing(page(it[words])) == [it[video].pk, it[words].pk]


def test_a_page_plays_the_video_that_came_with_it(course, send, page):
    it = send({"a.html": f'<p>{WORDS}</p><video src="b.mp4"></video>', "b.mp4": "film"})
    assert values(page(it["a.html"]), "video", "src") == [address("media", course, it["b.mp4"].pk)]


def test_a_player_is_sent_the_bytes_that_it_asks_for(course, send, as_learner, monkeypatch):
    it = send({"a.mp4": "0123456789", "b.html": WORDS})
    url = address("media", course, it["a.mp4"].pk)

    def sent(asked, **more):
        response = as_learner.get(url, headers={"Range": f"bytes={asked}", **more})
        return response.status_code, response.get("Content-Range"), response.getvalue()

    assert sent("2-4") == (206, "bytes 2-4/10", b"234")
    assert sent("7-") == sent("-3") == sent("7-99") == (206, "bytes 7-9/10", b"789")
    assert sent("10-") == sent("-0") == (416, "bytes */10", b"")
    whole = (200, None, b"0123456789")
    assert sent("4-2") == sent("0-1,4-5") == sent("x") == sent("2-", **{"If-Range": '"a"'}) == whole
    monkeypatch.setattr(media, "_OPEN_RANGE", 2)
    assert sent("1-") == (206, "bytes 1-2/10", b"12")
    assert as_learner.get(address("media", course, it["b.html"].pk)).status_code == 404


def test_a_track_has_the_cues_and_none_of_the_notes(course, send, as_learner):
    track = as_learner.get(address("track", course, send({"a.vtt": CAPTIONS})["a.vtt"].pk)).text
    assert track.startswith("WEBVTT\n\n00:00:01.500 --> 00:00:02.000\nTides &amp; moons\n\n")
    assert "joke" not in track
    cramped = b"1\r\n0:00:01,000 --> 0:00:02,000\r\na < b\r\n2\r\n0:00:02,000 --> 0:00:03,000\r\n42"
    assert as_track(cramped).split("\n")[3::3] == ["a &lt; b", "42"]


@pytest.mark.parametrize(
    ("url", "ending"),
    [
        ("https://www.youtube.com/watch?a=1&v=abcdefghijk&t=1m23s", "k?autoplay=1&rel=0&start=83"),
        ("http://youtu.be/abcdefghijk", "nocookie.com/embed/abcdefghijk?autoplay=1&rel=0&start=0"),
        ("https://vimeo.com/123/ab1#t=9", "player.vimeo.com/video/123?autoplay=1&dnt=1&h=ab1#t=9s"),
        ("https://youtube.com.example.org/watch?v=abcdefghijk", None),
        ("https://vimeo.com/123abc", None),
    ],
)
def test_only_a_videos_own_address_gives_a_player(url, ending):
    assert embed(url).player.endswith(ending) if ending else embed(url) is None

"""Small pictures and recordings, and ways to look into a page."""

import wave
from base64 import b64encode
from io import BytesIO

from PIL import Image

WORDS = "The tide rises twice a day."
CAPTIONS = (
    "WEBVTT\n\nNOTE Cut the joke\n\n00:01.5 --> 00:02.000\n<v Ann>Tides &amp; <b>moons</b>\n\n"
    f"00:02.000 --> 00:03.000\n{WORDS * 10}\n\n00:07.000 --> 00:09.000\nThen it falls.\n"
)


def png(colour="red", size=(200, 150)):
    Image.linear_gradient("L").resize(size).save(grey := BytesIO(), "PNG")
    picture = Image.new("RGB", size, colour)
    picture.putalpha(Image.open(grey))
    picture.save(file := BytesIO(), "PNG")
    return file.getvalue()


def held(data):
    """An `img` that holds its picture."""
    return f'<img alt="Held" src="data:image/png;base64,{b64encode(data).decode()}">'


def silence(seconds=10):
    with wave.open(file := BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return file.getvalue()


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def values(page, selector, name):
    return [node.attributes.get(name) for node in page.css(selector)]

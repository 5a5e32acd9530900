import io
import shutil

import pypdfium2
import pytest
from PIL import Image

from phrasemine_app.formats.pages import GRID, marked
from phrasemine_app.formats.readers.pdf import drawing
from testkit.samples import drawn, pdf


def ink_and_mark(path):
    """The box of all that the picture shows, and that of the word "target", in pixels."""
    picture = Image.open(io.BytesIO(drawing.picture(path, 0, 200))).convert("L")
    [mark] = marked(drawing.lettering(path, 0), ["target"])
    sides = zip(mark, picture.size * 2, strict=True)
    return picture.point(lambda grey: 255 * (grey < 128)).getbbox(), [
        e * s / GRID for e, s in sides
    ]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_mark_covers_its_word_on_a_turned_and_cropped_page(rotation, tmp_path):
    file = pypdfium2.PdfDocument(pdf([drawn("Target", 600, 200, size=30)]))
    file[0].set_rotation(rotation)
    file[0].set_cropbox(100, 300, 500, 750)
    file.save(tmp_path / "a.pdf")
    ink, mark = ink_and_mark(tmp_path / "a.pdf")
    assert mark == pytest.approx(ink, abs=6)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_a_mark_covers_its_word_on_a_scan(tmp_path):
    with pypdfium2.PdfDocument(pdf([drawn("Target", 40, 90, size=16)], size=(240, 90))) as typed:
        bitmap = typed[0].render(scale=3, grayscale=True)
    image = (bitmap.stride, bitmap.height, bytes(bitmap.buffer))
    path = tmp_path / "a.pdf"
    path.write_bytes(pdf(["240 0 0 90 0 0 cm /scan Do"], size=(240, 90), image=image))
    ink, mark = ink_and_mark(path)
    assert mark == pytest.approx(ink, abs=3)


def test_a_very_long_page_is_drawn_narrower(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf([drawn("Long", 9, 9)], size=(144, 14400)))
    assert Image.open(io.BytesIO(drawing.picture(path, 0, 200))).size == (8, 800)

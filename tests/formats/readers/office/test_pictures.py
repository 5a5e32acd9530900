import io
import re

import pytest
from PIL import Image

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.readers.office import rtf
from phrasemine_app.formats.reading import read_file
from testkit.samples import docx, odt, pptx, relations, shape, texts
from testkit.samples import word_paragraph as p

RED, BLUE = (255, 0, 0), (0, 0, 255)
METAFILE = b"\1\0\0\0" + bytes(100)


def flag(format="PNG"):
    """A picture two inches wide, red on its left and blue on its right."""
    picture = Image.new("RGB", (20, 10), RED)
    picture.paste(BLUE, (10, 0, 20, 10))
    picture.save(saved := io.BytesIO(), format, dpi=(10, 10))
    return saved.getvalue()


def pic(fill="", shaping="", names=""):
    held = f'<blipFill><blip r:embed="i"/>{fill}</blipFill><spPr>{shaping}</spPr>'
    return f"<pic><nvPicPr><cNvPr {names}/></nvPicPr>{held}</pic>"


def drawing(content, names="", properties=""):
    inline = f"<inline><docPr {names}/><graphicData>{content}</graphicData></inline>"
    return f"<w:p><w:r><w:rPr>{properties}</w:rPr><w:drawing>{inline}</w:drawing></w:r></w:p>"


def word(body, data=None, **options):
    return read_file("a.docx", docx(p("Ask") + body, i=data or flag(), **options))


def slides(*held, **options):
    extra = {f"ppt/slides/_rels/slide{n}.xml.rels": relations(i=("image", "i")) for n in (1, 2)}
    return read_file("a.pptx", pptx(held, extra=extra | {"ppt/slides/i": flag()}, **options))


def writer(body, clip="auto", data=None):
    styles = (
        f'<style name="G"><graphic-properties clip="{clip}"/></style>'
        '<style name="Key"><text-properties display="none"/></style>'
    )
    return read_file("a.odt", odt(f"<p>Ask</p>{body}", styles=styles, extra={"i": data or flag()}))


FRAME = (
    '<frame style-name="G" width="1in" height="1in"><image href="i"/><desc>A flag</desc></frame>'
)


def shown(document):
    [asset] = document.assets.values()
    assert f'src="asset:{asset.name}"' in document.html
    return Image.open(io.BytesIO(asset.data))


def test_a_picture_keeps_its_bytes_description_and_size():
    sized = pic(shaping='<xfrm><ext cx="914400" cy="914400"/></xfrm>')
    for document in (word(drawing(sized, 'descr="A flag"')), writer(f"<p>{FRAME}</p>")):
        assert [asset.data for asset in document.assets.values()] == [flag()]
        assert 'alt="A flag" width="96" height="96"' in document.html


def test_a_files_path_is_no_description():
    assert 'alt=""' in word(drawing(pic(), r'descr="C:\Users\ann\answer.PNG"')).html


@pytest.mark.parametrize(
    "read",
    [
        lambda: word(drawing(pic('<srcRect r="50000" t="-900"/>'))),
        lambda: word(drawing(pic('<srcRect r="50%"/>')), flag("TIFF")),
        lambda: word(
            '<w:p><w:r><w:pict><s><imagedata r:id="i" cropright="32768f"/></s></w:pict></w:r></w:p>'
        ),
        lambda: slides(shape("Ask") + pic('<srcRect r="50000"/>')),
        lambda: slides(shape("Ask") + pic('<stretch><fillRect r="-100000"/></stretch>')),
        lambda: writer(f"<p>{FRAME}</p>", "rect(0cm, 2.54cm, 0cm, 0cm)"),
    ],
)
def test_a_cropped_picture_holds_only_the_part_that_is_shown(read):
    assert shown(read()).getcolors() == [(100, RED)]


def test_a_crop_in_inches_takes_no_resolution_from_exif():
    exif = Image.Exif()
    exif.update({282: 10, 283: 10, 296: 2})
    Image.new("RGB", (192, 10)).save(saved := io.BytesIO(), "JPEG", exif=exif)
    document = writer(f"<p>{FRAME}</p>", "rect(0in, 1in, 0in, 0in)", saved.getvalue())
    assert shown(document).size == (96, 10)


def test_a_picture_in_rtf_is_cropped_before_it_is_converted_or_else_left_out():
    def group(data):
        settings = r"{\*\picprop{\sp{\sn a}}}\piccropr500\picwgoal1000\pichgoal500\pngblip"
        return rf"{{\pict{settings} {data.hex()}}}"

    text = rf"{group(flag())}{{\nonshppict {group(METAFILE)}}}{group(METAFILE)}"
    prepared, lost = rtf.prepared(text.encode())
    [digits] = re.findall(r"blip (\w+)", prepared.decode())
    assert Image.open(io.BytesIO(bytes.fromhex(digits))).getcolors() == [(100, RED)]
    assert lost == 1


@pytest.mark.parametrize(
    ("shaping", "size", "corner"),
    [
        ('<xfrm flipH="1"/>', (20, 10), BLUE),
        ('<xfrm rot="5400000"/>', (10, 20), RED),
        ('<xfrm rot="16200000"/>', (10, 20), BLUE),
        ('<prstGeom prst="ellipse"/>', (20, 10), (0, 0, 0, 0)),
    ],
)
def test_a_picture_is_flipped_turned_and_cut_to_an_oval(shaping, size, corner):
    picture = shown(word(drawing(pic(shaping=shaping))))
    assert (picture.size, picture.getpixel((0, 0))) == (size, corner)


@pytest.mark.parametrize(
    ("fill", "data"),
    [
        ("", METAFILE),
        ('<srcRect r="50000"/>', flag()[:60]),
        ('<srcRect r="half"/>', flag()),
        ('<srcRect r="50000"/>', b'<svg xmlns="http://www.w3.org/2000/svg"/>'),
    ],
    ids=["metafile", "damaged", "faulty-crop", "cropped-svg"],
)
def test_a_picture_that_cannot_be_shown_leaves_a_notice_and_its_description(fill, data):
    document = word(drawing(pic(fill), 'descr="A flag"'), data)
    assert (document.assets, document.notices) == ({}, (Notice("picture"),))
    assert "A flag" in document.html


ZOOM = f"<AlternateContent><Choice><sldZm/></Choice><Fallback>{pic()}</Fallback></AlternateContent>"
NOTE = '<w:p><w:r><w:t>So</w:t><w:footnoteReference w:id="2"/></w:r></w:p>'


@pytest.mark.parametrize(
    "read",
    [
        lambda: word(drawing(pic(), properties="<w:vanish/>")),
        lambda: word(drawing(pic(), 'hidden="1"')),
        lambda: word(drawing("<wgp>" + pic(names='hidden="1"') + "</wgp>")),
        lambda: word(f"<w:del>{drawing(pic())}</w:del>"),
        lambda: word(p("BEGIN SOLUTION") + drawing(pic()) + p("END SOLUTION")),
        lambda: word(
            p("BEGIN SOLUTION") + NOTE + p("END SOLUTION"),
            footnotes=f'<w:footnote w:id="2">{drawing(pic())}</w:footnote>',
        ),
        lambda: slides(shape("Ask") + pic(names='hidden="1"')),
        lambda: slides(shape("Ask") + pic().replace('"i"/>', '"i"><alphaModFix amt="0"/></blip>')),
        lambda: slides(shape("Ask"), pic(), hidden={1}),
        lambda: slides(shape("Ask") + ZOOM, shape("Secret"), hidden={1}),
        lambda: slides(shape("Ask") + shape("BEGIN SOLUTION"), pic() + shape("END SOLUTION")),
        lambda: writer(f'<p style-name="Key">{FRAME}</p>'),
        lambda: writer(f'<section display="none"><p>{FRAME}</p></section>'),
        lambda: writer(f"<p><annotation><p>{FRAME}</p></annotation></p>"),
        lambda: writer(f"<p>BEGIN SOLUTION</p>{FRAME}<p>END SOLUTION</p>"),
    ],
)
def test_a_picture_in_what_is_withheld_is_withheld(read):
    document = read()
    assert (texts(document), document.assets, document.notices) == (["Ask"], {}, ())
    assert document.withheld
    assert "flag" not in document.html


def test_a_metafile_on_a_slide_is_a_drawing_since_the_drawn_slide_shows_it():
    extra = {"ppt/slides/_rels/slide1.xml.rels": relations(i=("image", "i"))}
    held = [shape("Ask") + pic(names='descr="A flag"')]
    document = read_file("a.pptx", pptx(held, extra=extra | {"ppt/slides/i": METAFILE}))
    assert document.notices == (Notice("drawing", 1, "slide=1"),)
    assert "A flag" in document.html


def frame(x, width):
    return f'<xfrm><off x="{x}" y="0"/><ext cx="{width}" cy="100"/></xfrm>'


def cover(x, width, fill="<solidFill/>", tag="sp"):
    looks = f'<spPr>{frame(x, width)}<prstGeom prst="rect"/>{fill}</spPr>'
    return f'<{tag}><nvSpPr><cNvPr id="7"/></nvSpPr>{looks}</{tag}>'


FLAG = pic(shaping=frame(0, 200))
HALVED = (
    '<grpSpPr><xfrm><off x="100" y="0"/><ext cx="100" cy="100"/>'
    '<chOff x="0" y="0"/><chExt cx="200" cy="100"/></xfrm></grpSpPr>'
)


@pytest.mark.parametrize(
    ("slide", "is_covered"),
    [
        (FLAG + cover(100, 300), True),
        (FLAG + f"<grpSp>{HALVED}{cover(0, 200)}</grpSp>", True),
        (cover(100, 300) + FLAG, False),
        (FLAG + cover(100, 300, "<noFill/>"), False),
        (FLAG + cover(100, 300, '<solidFill><c><alpha val="40000"/></c></solidFill>'), False),
        (FLAG + cover(100, 300) + '<timing><spTgt spid="7"/></timing>', False),
    ],
    ids=["over", "grouped", "under", "outline", "translucent", "animated"],
)
def test_what_a_box_covers_on_a_slide_is_painted_over(slide, is_covered):
    picture = shown(slides(shape("Ask") + slide)).convert("RGB")
    colours = {colour for _, colour in picture.getcolors()}
    assert (RED in colours, BLUE in colours) == (True, not is_covered)


def test_what_lies_wholly_under_a_box_is_hidden():
    answer = shape("Mars").replace("<txBody>", f"<spPr>{frame(10, 100)}</spPr><txBody>")
    document = slides(shape("Ask") + FLAG + answer + cover(0, 300))
    assert (texts(document), document.assets, document.withheld) == (["Ask"], {}, {"hidden"})


def test_a_box_over_a_picture_in_word_keeps_it_covered():
    grouped = word(drawing(f"<wgp>{FLAG}{cover(100, 300, tag='wsp')}</wgp>"))
    assert BLUE not in {colour for _, colour in shown(grouped).getcolors()}
    box = f"<anchor><wrapNone/><graphicData>{cover(0, 9, tag='wsp')}</graphicData></anchor>"
    floating = word(
        drawing(FLAG).replace("</w:p>", f"<w:r><w:drawing>{box}</w:drawing></w:r></w:p>")
    )
    assert (floating.assets, floating.notices[0].kind) == ({}, "picture")

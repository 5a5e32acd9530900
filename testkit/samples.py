"""Builds small files of each format, for the tests and for benchmarks/readers.py."""

import io
import json
import random
import tarfile
import zipfile

from phrasemine_app.formats.packages import open_package

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}
WORDS = ["cell", "wall", "water", "light", "energy", "sugar", "root", "leaf", "plant", "takes"]


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=words)).capitalize() + "."


def texts(document):
    return [block.text for block in document.blocks]


def shapes(document):
    return [(block.kind, block.text) for block in document.blocks]


def items(name, data, **options):
    with open_package(io.BytesIO(data), name, **options) as package:
        return list(package.items)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def relations(**targets):
    """Each keyword is an id, and its value a relationship's type and target."""
    links = (
        f'<Relationship Id="{key}" Type="{RELATIONS}/{kind}" Target="{target}" {mode}/>'
        for key, (kind, target) in targets.items()
        for mode in ['TargetMode="External"' if "://" in target else ""]
    )
    return f"<Relationships>{''.join(links)}</Relationships>"


def word_paragraph(text, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def docx(body, footnotes="", prologue="", styles="", comments="", numbering="", **parts):
    """Each of `parts` has its name for its relation's id, and is a URL or else its bytes."""
    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    w += f' xmlns:r="{RELATIONS}"'
    others = {key: ("other", to if isinstance(to, str) else key) for key, to in parts.items()}
    names = {"Titel": "Title", "U1": "heading 1", "U2": "heading 2", "V1": "toc 1"}
    styles += "".join(
        f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in names.items()
    )
    return zipped(
        {
            "_rels/.rels": relations(a=("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": relations(
                a=("styles", "styles.xml"),
                b=("footnotes", "footnotes.xml"),
                c=("comments", "comments.xml"),
                d=("numbering", "numbering.xml"),
                **others,
            ),
            "word/_rels/footnotes.xml.rels": relations(**others),
            "word/document.xml": f"{prologue}<w:document {w}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {w}>{styles}</w:styles>",
            "word/comments.xml": f"<w:comments {w}>{comments}</w:comments>",
            "word/footnotes.xml": f"<w:footnotes {w}>{footnotes}</w:footnotes>",
            "word/numbering.xml": f"<w:numbering {w}>{numbering}</w:numbering>",
            **{f"word/{key}": data for key, data in parts.items()},
        }
    )


def shape(text, role=None):
    placeholder = f'<ph type="{role}"/>' if role else ""
    body = f"<txBody><p><r><t>{text}</t></r></p></txBody>"
    return f"<sp><nvSpPr><nvPr>{placeholder}</nvPr></nvSpPr>{body}</sp>"


def slide_table(*rows):
    """A cell is its text, or its attributes and its text."""
    held = ""
    for row in rows:
        cells = (cell if isinstance(cell, tuple) else ("", cell) for cell in row)
        body = "<tc {}><txBody><p><r><t>{}</t></r></p></txBody></tc>"
        held += f"<tr>{''.join(body.format(*cell) for cell in cells)}</tr>"
    return f"<graphicFrame><graphicData><tbl>{held}</tbl></graphicData></graphicFrame>"


def pptx(slides, notes=None, hidden=(), extra=None):
    """Slide parts are named backwards, as they are after slides have been moved."""
    names = {n: f"slide{len(slides) - n}.xml" for n in range(len(slides))}
    order = "".join(f'<sldId id="{256 + n}" r:id="s{n}"/>' for n in names)
    files = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": relations(a=("officeDocument", "/ppt/presentation.xml")),
        "ppt/presentation.xml": (
            f'<presentation xmlns:r="{RELATIONS}"><sldIdLst>{order}</sldIdLst>'
            '<sldSz cx="900" cy="600"/></presentation>'
        ),
        "ppt/_rels/presentation.xml.rels": relations(
            **{f"s{n}": ("slide", f"slides/{name}") for n, name in names.items()}
        ),
    }
    for n, name in names.items():
        tree = f"<cSld><spTree>{slides[n]}</spTree></cSld>"
        files[f"ppt/slides/{name}"] = (
            f'<sld xmlns:r="{RELATIONS}" show="{int(n not in hidden)}">{tree}</sld>'
        )
        if note := (notes or {}).get(n):
            files[f"ppt/slides/_rels/{name}.rels"] = relations(a=("notesSlide", f"../n{n}.xml"))
            files[f"ppt/n{n}.xml"] = f"<notes><cSld>{shape(note, 'body')}</cSld></notes>"
    return zipped(files | (extra or {}))


def odt(body, manifest="", styles="", extra=None):
    style = '<style name="T1"><text-properties font-weight="bold"/></style>'
    content = (
        f"<document-content>{style}{styles}<body><text>{body}</text></body></document-content>"
    )
    files = {"content.xml": content, "META-INF/manifest.xml": f"<m>{manifest}</m>"}
    return zipped(files | (extra or {}))


def odp(*pages, styles=""):
    """A presentation that LibreOffice opens. A page is its attributes and its shapes."""
    kind, urn = "application/vnd.oasis.opendocument.presentation", "urn:oasis:names:tc:opendocument"
    spaces = {name: name for name in ("office", "text", "style", "presentation", "manifest")}
    spaces |= {"draw": "drawing", "svg": "svg-compatible"}
    declared = " ".join(f'xmlns:{key}="{urn}:xmlns:{name}:1.0"' for key, name in spaces.items())
    body = "".join(f"<draw:page {attributes}>{held}</draw:page>" for attributes, held in pages)
    return zipped(
        {
            "mimetype": kind,
            "META-INF/manifest.xml": (
                f'<manifest:manifest {declared}><manifest:file-entry manifest:full-path="/" '
                f'manifest:media-type="{kind}"/><manifest:file-entry '
                'manifest:media-type="text/xml" manifest:full-path="content.xml"/>'
                "</manifest:manifest>"
            ),
            "content.xml": (
                f'<office:document-content {declared} xmlns:xlink="http://www.w3.org/1999/xlink">'
                f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>"
                f"<office:presentation>{body}</office:presentation></office:body>"
                "</office:document-content>"
            ),
        }
    )


def epub(pages, contents=None, extra=None):
    """`pages` is in reading order, and is stored in the reverse of it."""
    manifest = "".join(
        f'<item id="p{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in range(len(pages))
    )
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    points = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{n}.xhtml"/></navPoint>'
        for n, title in enumerate(contents or ())
    )
    return zipped(
        {
            f"book/{n}.xhtml": f"<html><head><title/></head><body>{page}</body></html>"
            for n, page in reversed(list(enumerate(pages)))
        }
        | {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
            "book/a.opf": (
                f"<package><metadata><title>Botany</title></metadata><manifest>{manifest}"
                '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
                f"</manifest><spine>{spine}</spine></package>"
            ),
        }
        | (extra or {})
    )


def h5p(library, parameters):
    about = {"title": "Osmosis", "mainLibrary": library}
    return zipped({"h5p.json": json.dumps(about), "content/content.json": json.dumps(parameters)})


def xlsx(rows, hidden=(), **links):
    """A workbook of these rows, with URLs by cell, and the `hidden` rows on a hidden sheet."""
    import openpyxl

    book = openpyxl.Workbook()
    for sheet, content in ((book.active, rows), (book.create_sheet("Key"), hidden)):
        for row in content:
            sheet.append(row)
    book["Key"].sheet_state = "hidden"
    for cell, url in links.items():
        book.active[cell].hyperlink = url
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def drawn(text, y, x=72, size=10, font="plain"):
    """One line of a PDF page. `\\001` draws the ligature "fi"."""
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(pages, bookmarks=(), size=(612, 792), image=None, trailer="", annotations=""):
    """`bookmarks` are titles with page indexes; `image` is a width, a height and grey pixels.

    A page may use the layers `/on` and `/off`, `/form` (which is in the latter) and `/clear` paint.
    """
    encoding = "<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>"
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding {encoding}>>"
        for name, font in FONTS.items()
    )
    width, height, pixels = image or (1, 1, b"\xff")
    first_mark = 6 + 2 * len(pages)
    last = first_mark + len(bookmarks)
    on, off, form = (f"{last + n} 0 R" for n in range(3))
    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R"
        f"/OCProperties<</OCGs[{on} {off}]/D<</OFF[{off}]>>>>>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 {size[0]} {size[1]}]>>",
        f"<</First {first_mark} 0 R>>" if bookmarks else "<<>>",
        f"<</Font<<{fonts}>>/XObject<</scan 5 0 R/form {form}>>"
        f"/Properties<</on {on}/off {off}>>/ExtGState<</clear<</ca 0>>>>>>",
        f"<</Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8"
        f"/Length {len(pixels)}>>stream\n{pixels.decode('latin-1')}\nendstream",
    ]
    for n, page in enumerate(pages):
        held = f"/Contents {7 + 2 * n} 0 R/Annots[{annotations}]"
        objects.append(f"<</Type/Page/Parent 2 0 R/Resources 4 0 R{held}>>")
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    for n, (title, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + n} 0 R" if n < len(bookmarks) else ""
        objects.append(f"<</Title({title})/Dest[{6 + 2 * page} 0 R/Fit]{following}>>")
    in_form = drawn("Secret form", 300)
    objects += [
        "<</Type/OCG/Name(Lesson)>>",
        "<</Type/OCG/Name(Key)>>",
        f"<</Subtype/Form/BBox[0 0 612 792]/OC {off}/Resources 4 0 R/Length {len(in_form)}>>"
        f"stream\n{in_form}\nendstream",
    ]
    file, offsets = io.StringIO(), []
    file.write("%PDF-1.4\n")
    for number, content in enumerate(objects, 1):
        offsets.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{content}\nendobj\n")
    count, start = len(objects) + 1, file.tell()
    file.write(f"xref\n0 {count}\n0000000000 65535 f \n{''.join(offsets)}")
    file.write(f"trailer<</Size {count}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF")
    return file.getvalue().encode("latin-1")

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.markup.documents import asset_names
from phrasemine_app.formats.reading import read_file
from testkit.samples import epub, prose, texts

PNG = b"\x89PNG\r\n\x1a\n"


def test_a_book_keeps_its_pictures_formulas_and_links():
    pages = [
        '<svg><image xlink:href="a%20b.png"/></svg><p>See <a href="1.xhtml#n">that</a>.</p>',
        '<p id="n">Roots<a epub:type="noteref" href="#n">1</a> take <m:math><m:mfrac><m:mn>3</m:mn>'
        '<m:mn>4</m:mn></m:mfrac></m:math><img src="gone.png"/><img hidden="" src="c.png"/></p>',
    ]
    document = read_file("a.epub", epub(pages, extra={"book/a b.png": PNG, "book/c.png": PNG * 2}))
    assert texts(document) == ["See that.", "Roots take 3/4"]
    assert [asset.data for asset in document.assets.values()] == [PNG]
    assert document.notices == (Notice("picture"),)
    assert 'href="#doc-page2-n"' in document.html
    assert 'id="doc-page2-n"' in document.html


def test_each_part_has_its_own_html_and_links_to_the_others():
    names = ["Roots", "Stems", "Leaves"]
    pages = [
        f'<section><h1>{name}</h1><img src="{n}.png"/><p><a href="1.xhtml">Go</a> {prose(5000, n)}'
        for n, name in enumerate(names)
    ]
    pictures = {f"book/{n}.png": PNG * (n + 1) for n in range(3)}
    book = read_file("a.epub", epub(pages, names, pictures))
    shown = [[book.assets[name].data for name in asset_names(part.html)] for part in book.parts]
    assert shown == [[data] for data in pictures.values()]
    assert ['"part:stems#doc-page2"' in part.html for part in book.parts] == [True, False, True]
    for part in book.parts:
        assert part.html.endswith(f"{part.blocks[0].text[-50:]}</p></section></div>")
        assert "<h1" not in part.html

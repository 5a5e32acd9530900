from phrasemine_app.formats.reading import read_file, read_text
from testkit.samples import prose


def book(chapters):
    lines = ["# Botany", "By the biology staff."]
    for number, chapter in enumerate(chapters, 1):
        lines += [f"## Chapter {number}: {chapter}", prose(30)]
        for section, length in [("Form", 2500), ("Aside", 20), ("Function", 2500)]:
            lines += [f"### {number}.1 {section}", prose(length, seed=number)]
    return "\n\n".join(lines)


def read(text):
    return read_file("book.md", text.encode())


def test_a_book_is_split_into_sections_named_with_their_chapters():
    document = read(book(["Roots", "Stems", "Leaves"]))
    assert [block.text for block in document.blocks] == ["By the biology staff."]
    assert [(part.key, part.title) for part in document.parts[:3]] == [
        ("roots/form", "Roots: Form"),
        ("roots/function", "Roots: Function"),
        ("stems/form", "Stems: Form"),
    ]


def test_no_paragraph_is_lost_or_moved():
    text = book(["Roots", "Stems", "Leaves"])
    document = read(text)
    blocks = document.blocks + [block for part in document.parts for block in part.blocks]
    paragraphs = [line for line in text.split("\n\n") if not line.startswith("#")]
    assert [block.text for block in blocks if block.kind == "paragraph"] == paragraphs


def test_keys_outlive_a_new_chapter_and_never_collide():
    before = {part.key for part in read(book(["Roots", "Stems", "Leaves"])).parts}
    after = [part.key for part in read(book(["Seeds", "Roots", "Stems", "Leaves", "Roots"])).parts]
    assert before < set(after)
    assert len(set(after)) == len(after)


def test_an_index_is_dropped_but_a_chapter_about_one_is_not():
    start = book(["Roots", "Stems", "Leaves"]) + "\n\n## Index\n\n"
    assert read(start + "root, 4\n\n" * 400).parts[-1].title == "Leaves: Function"
    assert read(start + prose(400)).parts[-1].title == "Index"


def test_a_book_without_headings_is_cut_between_paragraphs():
    document = read("\n\n".join(prose(100, seed) for seed in range(150)))
    assert [part.title for part in document.parts[:2]] == ["Book (1)", "Book (2)"]
    assert sum(len(part.blocks) for part in document.parts) == 150


def test_many_tiny_sections_make_parts_of_a_useful_size():
    document = read("\n\n".join(f"# Term {n}x\n\n{prose(25, n)}" for n in range(600)))
    assert 15 < len(document.parts) < 100


def test_an_article_and_a_typed_body_stay_whole():
    assert not read(book(["Roots"])).parts
    assert not read_text(book(["Roots", "Stems", "Leaves"]), "markdown").parts


def test_a_theorem_or_its_proof_names_no_part():
    statements = "".join(f"## {name}\n\n{prose(1200)}\n\n" for name in ("Theorem 1.2", "Proof:"))
    book = "".join(f"# Field {letter}\n\n{statements}" for letter in "ABCDEF")
    titles = [part.title for part in read_file("a.md", book.encode()).parts]
    assert titles == [f"Field {letter}" for letter in "ABCDEF"]

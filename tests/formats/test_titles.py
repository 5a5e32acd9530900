import pytest

from phrasemine_app.formats.titles import title_from_name


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("01-cell-division.md", "01 cell division"),
        ("Copy of cell_division_FINAL (2).pptx.pdf", "Cell division"),
        ("Lecture3_CellDivision.pdf", "Lecture 3 CellDivision"),
        ("CellDivision.pdf", "Cell Division"),
        ("cell%20division.pdf", "Cell division"),
        ("pH_and_X-rays.pdf", "pH and X-rays"),
        ("2024-03-05-notes.txt", "2024-03-05 notes"),
        ("Exam final.pdf", "Exam final"),
        ("GMT20240301-090000_Recording.transcript.vtt", "Recording 2024-03-01 09:00 GMT"),
        ("GMT20240301-090000_Cell_walls_1920x1080.mp4", "Cell walls 2024-03-01 09:00 GMT"),
        ("Matrices_3x3.pdf", "Matrices 3x3"),
        ("___.txt", "___.txt"),
    ],
)
def test_a_files_name_is_tidied_into_a_title(name, title):
    assert title_from_name(name) == title

"""LaTeX, reStructuredText and programs."""

import pytest

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import read_file
from testkit.samples import texts


def read(name, text):
    return read_file(name, text.encode())


def test_latex_keeps_its_structure_formulas_and_accents():
    document = read(
        "a.tex",
        r"""\documentclass{article}\newcommand{\half}[1]{\frac{#1}{2}}\title{On \emph{tides}}
        \begin{document}\maketitle\section{Caf\'e na\"{\i}ve}\label{s}
        A {\bf bulge} of $\half{x}$ is 5\,\% --- ``high''\footnote{Or so.}\cite{k}, see~\ref{s}.

        \begin{enumerate}\item One \item Two \verb|a%b|\end{enumerate}
        \begin{tabular}{ll}\hline a & b \\ \multicolumn{2}{c}{c} \\ \hline\end{tabular}
        \begin{lstlisting}[language=Python]
if x:  % kept
    y\end{lstlisting}
        \includegraphics[width=2cm]{fig/moon}\href{https://example.org/a%20b}{More}
        \begin{tikzpicture}\draw (0,0);\end{tikzpicture}\end{document}""",
    )
    assert document.title == "On tides"
    assert texts(document) == [
        "Café naïve",
        "A bulge of x/2 is 5 % — “high”, see Café naïve.",
        "1. One",
        "2. Two a%b",
        "a | b",
        "c",
        "if x:  % kept\n    y",
        "More",
        "Or so.",
    ]
    for markup in ("<mfrac>", '<td colspan="2">', 'src="fig/moon"', "example.org/a%20b"):
        assert markup in document.html
    assert ([each.kind for each in document.notices], document.withheld) == (["drawing"], set())


def test_beamer_gives_slides_and_notes():
    frame = (
        r"\begin{frame}[t]{Stacks}\begin{itemize}\item<2-> Pop\end{itemize}\note{Slow}\end{frame}"
    )
    document = read("a.tex", frame * 2)
    assert (document.kind, document.withheld) == ("slides", {"notes"})
    assert [(b.text, b.kind, b.place) for b in document.blocks[3:]] == [
        ("Stacks", "heading", "slide=2"),
        ("Pop", "item", "slide=2"),
        ("Slow", "note", "slide=2"),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "% Secret",
        r"\begin{comment}Secret\end{comment}",
        r"\iffalse Secret \ifx a b \fi Secret \fi",
        r"\begin{solution}[2cm]Secret\end{solution}",
        r"\begin{solutionorbox}{Secret}\end{solutionorbox}",
        r"\answer[$2$]{Secret} {Secret}",
        r"\newcommand{\sol}[1]{\textbf{#1}}\sol{Secret}",
        r"\newcommand{\aside}[1]{}\aside{Secret}",
        r"\newif\ifsolutions\solutionstrue\ifsolutions Secret\else\fi",
        r"\newif\ifkey\newcommand{\k}[1]{\ifkey #1\fi}\k{Secret}",
        r"\ifstudent\else Secret\fi",
        r"\ifdefined\full Secret\else Secret\fi",
        r"\ifthenelse{\boolean{answers}}{Secret}{}",
        r"\excludecomment{extra}\begin{extra}Secret\end{extra}",
        r"\NewEnviron{extra}{}\begin{extra}Secret\end{extra}",
        r"\fillin[Secret] \answerline[Secret]",
        r"$x=\answer{Secret}$",
        r"$x=\phantom{Secret}$",
        r"\textcolor{white}{Secret}\todo{Secret}\phantom{Secret}",
        r"{\color{white} Secret}",
        r"\begin{frame}<0>Secret\end{frame}\only<0>{Secret}",
        r"\begin{block}{Solution}Secret\end{block}",
        r"\begin{proof}[Solution]Secret\end{proof}",
        r"\newtheorem{sl}{Solution}\begin{sl}Secret\end{sl}",
        r"\end{document} Secret",
    ],
)
def test_what_latex_hides_is_withheld(hidden):
    document = read("a.tex", f"Lesson\n\n{hidden}")
    assert "Lesson" in document.html
    assert not any(part in document.html for part in ("Secret", "<mi>S</mi>"))
    assert document.withheld


def test_a_right_choice_looks_like_the_others():
    document = read("a.tex", r"\begin{choices}\choice Mars \CorrectChoice Venus\end{choices}")
    assert document.html == '<ol type="A"><li>Mars</li><li>Venus</li></ol>'
    assert document.withheld == {"solutions"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [("{" * 5000, "nested too deeply"), (r"\def\a{" + r"\b" * 99 + r"}\def\b{\a\a}\a", "expand")],
)
def test_latex_without_end_is_refused(source, cause):
    with pytest.raises(ReadError, match=cause):
        read("a.tex", source)


RST = """:orphan:

Loops
=====

A *loop* of :math:`n^2` steps, see :ref:`lists <l>` and :doc:`next`.

Counting
~~~~~~~~

.. code-block:: python
   :linenos:

   for i in x:
       pass

.. seealso:: More

   #. First

=== ===
a   b
=== ===
1   2
=== ===

.. figure:: fig/loop.png

   A loop

.. mchoice:: q
   :correct: Secret

   Which?
"""


def test_restructuredtext_is_read_with_sphinxs_markup():
    document = read("a.rst", RST)
    assert (document.title, document.withheld) == ("Loops", {"solutions"})
    assert texts(document) == [
        "A loop of n^2 steps, see lists and next.",
        "Counting",
        "for i in x:\n    pass",
        "More",
        "1. First",
        "a | b",
        "1 | 2",
        "A loop",
    ]
    for markup in ('href="next.rst"', 'data-language="python"', "<th", 'src="fig/loop.png"'):
        assert markup in document.html


@pytest.mark.parametrize(
    "directive",
    [
        ".. include:: {}",
        ".. raw:: html\n   :file: {}",
        ".. csv-table::\n   :file: {}",
        ".. raw:: html\n\n   <b>Secret</b>",
    ],
)
def test_restructuredtext_opens_no_file_and_passes_no_raw_markup(tmp_path, directive):
    (path := tmp_path / "other.txt").write_text("Secret")
    assert "Secret" not in read("a.rst", f"Lesson\n\n{directive.format(path)}\n").html


def test_a_program_is_shown_whole_and_mined_by_its_comments_and_names():
    code = (
        "#!/usr/bin/env python\n# Count the words\n# of a file.\n# x = old(1)\n"
        "def countWords(path):\n    return len(path)\n    total = 42  # SOLUTION\n"
    )
    document = read("w1/count_2.py", code)
    assert (document.title, document.kind) == ("count_2.py", "code")
    assert [(block.kind, block.text) for block in document.blocks] == [
        ("paragraph", "Count the words of a file."),
        ("item", "count words"),
        ("code", "countWords, path"),
    ]
    assert '<span class="k">return</span>' in document.html
    assert (document.withheld, "42" in document.html) == ({"solutions"}, False)


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ('# %% tags=["solution"]', "solutions"),
        ('# + nbgrader={"grade": false, "solution": true}', "solutions"),
        ("# %% SOLUTION", "solutions"),
        ('# %% [markdown] tags=["remove-cell"]', "hidden"),
        ("#+ setup, include=FALSE", "hidden"),
        ("# %%\n#| echo: false", "hidden"),
    ],
)
def test_a_notebook_saved_as_a_script_withholds_its_marked_cells(header, kind):
    document = read("a.py", f"before\n{header}\nsecret\n# + one more\nsecret\n# %%\nafter\n")
    assert "secret" not in document.html
    assert all(name in document.html for name in ("before", "after"))
    assert document.withheld == {kind}

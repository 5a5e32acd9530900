"""The one form of every document: safe HTML, and the blocks that are taken from it.

A reader's HTML goes into `documents.document_from_html`, and a `Document` comes out. Beside
ordinary text, lists and tables, its HTML holds the following.

- A held picture is `<img src="asset:NAME">`, where NAME is a key of `Document.assets`. In a typed
  text it is a `data:` URL. No picture is loaded from another site: such a one becomes a link.
- A link or picture that names another file keeps its relative URL, which may start with a slash.
  Whoever shows the HTML must resolve or remove it.
- An `id`, and a fragment that names one, starts with `doc-`. In a book, a link to another part is
  `<a href="part:KEY#doc-ID">`, with the key percent-encoded.
- A table's row is one block, with " | " between its cells. A cell may have `data-align="right"`.
- A formula is MathML. One whose TeX could not be converted is `<code class="tex">`.
- Code is `<pre data-language="python">`. Its spans have these of Pygments' classes: `k` keyword,
  `s` string, `c` comment, `m` number, `nb` built-in name, `nf` defined name, `gp` prompt.
- What a notebook's cell printed or drew is in `<div class="output">`, which gives no blocks.
- The sources that a saved page cites are in `<div class="references">`, which gives none either.
- A page, slide or cue is `<section data-place="page=12">`, `slide=3` or `t=83`.
- Speaker's notes are `<aside class="notes">`, which `documents.without_notes` removes.
- The name of who speaks in captions is `<cite class="speaker">`, which is left out of the blocks.
- A box's label is `<b class="label">`, and a template's tag is `<code class="markup">`. Neither
  gives text.
- A footnote's mark is `<sup class="mark">`, which is left out of the blocks.
- What stands for media that is not shown has the class `media`, and gives no text. It is a link or
  else an `i`. An embedded player is such a link, with `data-embed="youtube"` or `vimeo`, and a
  picture on another site has `data-embed="picture"`. The `title` of either describes it.

It may import the shared modules of `formats`, but no reader.
"""

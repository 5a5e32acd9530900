"""Readers of word processors' documents and of slide decks, and a deck's conversion to PDF.

A file's bytes go in, and a `Document` comes out. It may import `hiding` and the shared modules of
`formats`. Only the old formats and the conversion need LibreOffice.
"""

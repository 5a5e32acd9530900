"""Language detection, tokenising, stemming and summaries of single texts.

A title and blocks go in, and an `Analysis`, tokens or a summary come out. The package may import
`structures` and `contract`. Only `tokenising` loads NumPy, and only `sentences.split` loads NLTK.
"""

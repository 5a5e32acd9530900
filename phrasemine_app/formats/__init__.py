"""Reads uploaded files into titled blocks of text, and says what learners may not see.

A file's name and bytes go in. `reading` gives a `Document`, `packages` gives the `Item`s of an
export or a catalogue, `activity` gives learners' events, and `markup` makes safe HTML.
`isolation` runs the first two in a child process. Of the app, it may import only `blocks`.
"""

"""Labels that list two or three phrases, for a topic that no one phrase covers."""

from collections.abc import Sequence
from itertools import combinations
from types import SimpleNamespace

import numpy as np

from phrasemine_app.engine.labelling import merit
from phrasemine_app.engine.labelling.labels import Label, Shortlist
from phrasemine_app.engine.labelling.merit import KINDS, Form, ListForm, coverage
from phrasemine_app.engine.labelling.usage import Usage
from phrasemine_app.engine.labelling.writing import write
from phrasemine_app.engine.structures.arrays import Floats, Ints
from phrasemine_app.engine.text import words

_KEPT, _EXTENDED = 4, 6
"""How many pairs and triples are offered, and how many pairs are tried with a third phrase."""
_MOST_WORDS = 5
_ROOT = 4
"""Words that start with the same letters, so many of them, are taken for forms of one word."""
_SAID = (0, 0.5, 1)
"""The evidence that the authors wrote a list themselves, by how often they did."""


def list_labels(listed: Shortlist, usage: Usage, topic: ListForm) -> list[Label]:
    """Return the best lists. Each covers a resource by the phrase that fits that one best.

    `topic` has the evidence that is the same for all its lists.
    """
    plain = [at for at in range(len(listed.phrases)) if _is_plain(listed, at)]
    roots = {at: _roots(listed, at) for at in plain}
    sizes, languages = [len(each.stems) for each in listed.candidates], listed.languages
    distinct = {
        (a, b)
        for a, b in combinations(plain, 2)
        if languages[a] == languages[b] and roots[a].isdisjoint(roots[b])
    }

    def read_well(members: Sequence[int]) -> bool:
        """Whether a list is short and repeats no word, as "Stress and Stressors" does."""
        most = len(members) if languages[members[0]] == "zh" else _MOST_WORDS
        is_short = sum(map(sizes.__getitem__, members)) <= most
        return is_short and distinct.issuperset(combinations(members, 2))

    pairs = _ranked([*filter(read_well, combinations(plain, 2))], listed, topic)
    longer = (sorted({*pair, at}) for _, pair in pairs[:_EXTENDED] for at in plain)
    triples = dict.fromkeys(tuple(each) for each in longer if len(each) == 3 and read_well(each))
    best = (*pairs[:_KEPT], *_ranked([*triples], listed, topic)[: _KEPT // 2])
    return [_label(worth, members, listed, usage) for worth, members in best]


def _is_plain(listed: Shortlist, at: int) -> bool:
    """Whether a phrase can be listed. "Items in a List and Tuples" could be read in two ways."""
    language, said = listed.languages[at], listed.phrases[at].text.split()
    links = [word for word in said if words.stem(word, language) in words.NO_CONTENT]
    return links in ([], ["de"]) and not (len(said) > 1 and listed.forms[at].gerund)


def _roots(listed: Shortlist, at: int) -> set[str | int]:
    said = listed.phrases[at].text.lower().split()
    return {*(word[:_ROOT] for word in said if word != "de"), *listed.candidates[at].stems}


def _ranked(
    lists: Sequence[tuple[int, ...]], listed: Shortlist, topic: ListForm
) -> list[tuple[float, tuple[int, ...]]]:
    """Give lists of one length their merits, apart from any for being said, the best first."""
    if not lists:
        return []
    covered, forms = evidence(np.array(lists), listed, topic)
    merits = (covered + forms @ merit.LIST_FORM).round(6).tolist()
    return sorted(zip(merits, lists, strict=True), key=lambda pair: -pair[0])


def evidence(lists: Ints, listed: Shortlist, topic: ListForm) -> tuple[Floats, Floats]:
    """Return the coverage and the `ListForm` of each row of (lists, members) indices."""
    length, fits = lists.shape[1], listed.fits[lists]
    own = SimpleNamespace(**dict(zip(Form._fields, np.array(listed.forms).T, strict=True)))
    covered = coverage(fits.max(axis=1))
    shares = (fits.argmax(axis=1)[:, None] == np.arange(length)[:, None]).mean(axis=2)
    sizes = np.array([len(each.stems) for each in listed.candidates])
    form = topic._replace(
        two=length == 2,
        three=length == 3,
        words=sizes[lists].sum(axis=1) - length,
        title_words=own.title_words[lists].mean(axis=1),
        one_would_do=listed.evidence[:, :, KINDS.in_title].mean(axis=1).max(),
        balance=shares.min(axis=1) * length,
        overlap=coverage(listed.fits)[lists].max(axis=1) / covered.clip(1e-6),
        elsewhere=own.elsewhere[lists].max(axis=1),
        vague=np.maximum(own.vague, own.agent)[lists].mean(axis=1),
    )
    forms = np.empty((len(lists), len(form)))
    for kind, values in enumerate(form):
        forms[:, kind] = values
    return covered, forms


def _label(worth: float, members: Sequence[int], listed: Shortlist, usage: Usage) -> Label:
    """Write a list in the order in which a text has it, or else in the order taught."""
    best = listed.fits[[*members]].argmax(axis=0).tolist()
    first = [best.index(at) if at in best else len(best) for at in range(len(members))]
    taught = [member for _, member in sorted(zip(first, members, strict=True))]
    found = []
    for order in (taught, taught[::-1]) if len(members) == 2 else (taught,):
        parts = tuple(listed.phrases[at] for at in order)
        stems = tuple(stem for at in order for stem in listed.candidates[at].stems)
        text = write([part.text for part in parts], listed.languages[order[0]])
        found.append((usage.times_said(text, stems), text, parts, stems))
    times, text, parts, stems = max(found, key=lambda each: each[0])
    said = ListForm(said=_SAID[min(times, len(_SAID) - 1)])
    return Label(worth + merit.LIST_FORM @ said, text, parts, stems)

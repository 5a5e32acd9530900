"""A course's words as integers."""

from collections.abc import Sequence
from itertools import compress, count, repeat

import msgspec
import numpy as np

from phrasemine_app.engine.structures.arrays import Ints, grown, joined
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis
from phrasemine_app.engine.text.folding import folded
from phrasemine_app.engine.text.generic_words import Use, use_of
from phrasemine_app.engine.text.languages import ARTICLES, VERB_CUES, describe
from phrasemine_app.engine.text.lexicon import usual_tag
from phrasemine_app.engine.text.masking import NUMERAL_ONE, mask
from phrasemine_app.engine.text.tokenising import tokenise

# In place of a stem's id, for forms that have none.
JOINER, CONJUNCTION, ARTICLE, STOP, VERB_CUE, BREAK, END = range(-1, -8, -1)

_LONGEST_ACRONYM = 4
_ENDS = {*MARKS, *words.SENTENCE_ENDS}


class Vocabulary(msgspec.Struct, dict=True):
    """Every form, as written in some language, with its stem. Ids are never reused.

    The first forms are the `MARKS`, so a mark's id is its level.
    """

    forms: list[str] = msgspec.field(default_factory=lambda: list(MARKS))
    form_ids: dict[str, dict[str, int]] = {}
    """By language, since one spelling may be a stop word in one and a noun in another."""
    stem_ids: dict[str, int] = {}
    spelling_ids: dict[str, int] = {}
    """A spelling is a form without its case."""
    in_lower_case: bytearray = bytearray()
    """For each stem, 1 if some form of it has been seen so, which makes it a common word."""
    stem_of: Ints = msgspec.field(default_factory=lambda: np.full(len(MARKS), END, np.int32))
    spelling_of: Ints = msgspec.field(default_factory=lambda: np.full(len(MARKS), -1, np.int32))
    use: Ints = msgspec.field(default_factory=lambda: np.zeros(len(MARKS), np.int8))
    """For each form, its `generic_words.Use`."""

    def __post_init__(self) -> None:
        self._folded, self._is_folded = np.zeros(0, object), np.zeros(0, bool)

    def folded(self, forms: Ints) -> list[str]:
        """Fold some tokens, each without the space before it. No phrase runs across a mark."""
        self._folded = known = grown(self._folded, len(self.forms))
        self._is_folded = is_known = grown(self._is_folded, len(self.forms))
        for form in set(forms[~is_known.take(forms)].tolist()):
            known[form] = "\n " if form < len(MARKS) else folded(self.forms[form])[1:]
            is_known[form] = True
        return [*known.take(forms).tolist()]

    def encode(self, analyses: Sequence[Analysis]) -> tuple[Ints, Ints]:
        """Return the bounds of each text among the tokens, and the id of each token's form."""
        found = tokenise([Analysis(each.language, mask(each.text)) for each in analyses])
        ids = joined([self._ids(*each) for each in found.forms.items()], np.int32)
        return found.bounds, ids.take(found.numbers)

    def in_running_text(self, form: int) -> str:
        """A form without the capitals that a title or the start of a sentence gave it."""
        text, stem = self.forms[form], self.stem_of.item(form)
        if text.endswith(("'s", "’s")):  # "Newton's" is a name, even beside the newton
            known = any(text.lower() in forms for forms in self.form_ids.values())
            return text.lower() if known else text
        acronym = len(text) <= _LONGEST_ACRONYM and text.removesuffix("s").isupper()
        is_common = stem < 0 or self.in_lower_case[stem] or usual_tag(text.lower()) == "NNS"
        return text.lower() if is_common and (stem < 0 or not acronym) else text

    def readings(self, text: str) -> set[tuple[int, ...]]:
        """Return a text's stem ids in each language of the course that knows all its words."""
        stemmed = (words.content_stems(text, language) for language in self.form_ids)
        found = (tuple(self.stem_ids.get(stem, -1) for stem in stems) for stems in stemmed)
        return {ids for ids in found if ids and -1 not in ids}

    def compounds(self, text: str, hyphenated: Sequence[str]) -> set[tuple[int, ...]]:
        """The stems of those of the forms that hold a phrase, as "work-energy" holds "energy"."""
        found: set[tuple[int, ...]] = set()
        for language, known in self.form_ids.items():
            wanted = " ".join(words.content_stems(text, language))
            likely = (form for form in hyphenated if wanted[:3] in form.lower())
            for form in filter(known.__contains__, likely):
                parts = " ".join(words.content_stems(form.replace("-", " "), language))
                if wanted and f" {wanted} " in f" {parts} ":
                    found.add((self.stem_of.item(known[form]),))
        return found

    def _ids(self, language: str, forms: list[str]) -> Ints:
        known = self.form_ids.setdefault(language, dict(zip(MARKS, count())))
        ids = np.fromiter(map(known.get, forms, repeat(-1)), np.int32, len(forms))
        if new := [*compress(forms, (ids < 0).tolist())]:
            known.update(zip(new, count(len(self.forms))))
            ids[ids < 0] = np.arange(len(self.forms), len(self.forms) + len(new))
            self._append(new, language)
        return ids

    def _append(self, forms: list[str], language: str) -> None:
        stem_ids, spelling_ids = self.stem_ids, self.spelling_ids
        stem_of, use = [], []
        for form in forms:
            if (stem := words.stem(form, language)) in words.NO_CONTENT:
                stem_of.append(_kind(form, stem, language))
                use.append(Use.NEVER)
            else:
                stem_of.append(stem_ids.setdefault(stem, len(stem_ids)))
                use.append(use_of(form, stem, language))
        spelling_of = [spelling_ids.setdefault(form.lower(), len(spelling_ids)) for form in forms]
        self.in_lower_case += bytes(len(stem_ids) - len(self.in_lower_case))
        for common in compress(stem_of, map(str.islower, forms)):
            if common >= 0:
                self.in_lower_case[common] = 1
        self.forms += ["I" if form == NUMERAL_ONE else form for form in forms]
        self.stem_of = np.append(self.stem_of, np.array(stem_of, np.int32))
        self.spelling_of = np.append(self.spelling_of, np.array(spelling_of, np.int32))
        self.use = np.append(self.use, np.array(use, np.int8))


def _kind(form: str, stem: str, language: str) -> int:
    if stem == words.BREAK:
        return END if form in _ENDS else BREAK
    word = form.lower()
    if stem == words.STOP:
        return VERB_CUE if word in VERB_CUES else STOP
    if word == describe(language).conjunction:
        return CONJUNCTION
    return ARTICLE if word in ARTICLES else JOINER

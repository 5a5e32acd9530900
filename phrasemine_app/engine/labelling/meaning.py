"""Compares phrases with resources by their sentence embeddings."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.clustering.embeddings import unpack
from phrasemine_app.engine.structures.arrays import Floats

Embed = Callable[[Sequence[str]], Sequence[bytes]]
"""Gives each text's vector, in the form of `Entry.embedding`."""

_SCALE = 1024
"""Vectors are scaled by this and rounded. Their products are then exact on every processor."""


class Meaning(NamedTuple):
    """The vectors of a course's resources, and those of the phrases that one update compares."""

    resources: Mapping[int, bytes]
    phrases: dict[str, bytes]
    """Gains what `embed` makes, so that a replay of the update needs no model."""
    embed: Embed | None = None

    def cosines(self, texts: Sequence[str], resources: Sequence[int]) -> Floats | None:
        """Return the (texts, resources) cosines. A resource with no vector gets the others' mean.

        Returns None if most have none, or if the texts cannot be embedded.
        """
        known = [at for at, resource in enumerate(resources) if resource in self.resources]
        if 2 * len(known) <= len(resources):
            return None
        if missing := [text for text in dict.fromkeys(texts) if text not in self.phrases]:
            if self.embed is None:
                return None
            self.phrases.update(zip(missing, self.embed(missing), strict=True))
        rows = _matrix([self.phrases[text] for text in texts])
        found = rows @ _matrix([self.resources[resources[at]] for at in known]).T / _SCALE**2
        cosines = found.mean(axis=1, keepdims=True).repeat(len(resources), axis=1)
        cosines[:, known] = found
        return np.asarray(cosines)


def _matrix(vectors: Sequence[bytes]) -> Floats:
    return np.round(unpack(b"".join(vectors)).reshape(len(vectors), -1) * _SCALE).astype(float)

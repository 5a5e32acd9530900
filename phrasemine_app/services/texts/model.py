"""The site's sentence model, which turns texts into embeddings. It loads when it is first used."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.core.exceptions import ImproperlyConfigured

from phrasemine_app.engine.structures.arrays import Floats
from phrasemine_app.models import SentenceModel
from phrasemine_app.models.resources import upload_storage

BATCH = 16
CHARACTERS_PER_TOKEN = 12
"""More than any text needs, so that a long one is not tokenised only to be cut."""


class Encoder:
    """An ONNX network and its tokenizer, which give the mean of a text's token vectors.

    It starts no threads, since a site runs a worker for each core, and so it survives a fork.
    """

    def __init__(self, network: bytes, tokenizer: bytes) -> None:
        # Read when the library loads. Its own switch comes too late to stop the first report.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, settings, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer.decode()).compile()

    def embed(self, texts: Sequence[str], tokens: int) -> Floats:
        from tokenizers import Truncation

        cut, most = Truncation(tokens), tokens * CHARACTERS_PER_TOKEN
        ids = [self._tokenizer.encode(t[:most], padding=None, truncation=cut).ids for t in texts]
        if not ids:
            return np.zeros((0, 0), np.float32)
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        batches = (order[start : start + BATCH] for start in range(0, len(order), BATCH))
        sums = np.concatenate([self._sums([ids[index] for index in batch]) for batch in batches])
        units: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        return units[np.argsort(order)]

    def _sums(self, batch: list[list[int]]) -> Floats:
        """Return the (texts, dimensions) sums of token vectors, for texts in order of length."""
        ids, mask = np.zeros((2, len(batch), max(1, len(batch[-1]))), np.int64)
        for row, text in enumerate(batch):
            ids[row, : len(text)], mask[row, : len(text)] = text, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {name: array for name, array in given.items() if name in self._inputs}
        vectors = self._session.run(None, inputs)[0]  # (texts, tokens, dimensions)
        sums: Floats = np.einsum("btd,bt->bd", vectors, mask).astype(np.float32)
        return sums


@dataclass(frozen=True)
class Embedder:
    """An installed model."""

    id: str
    languages: tuple[str, ...]
    files: tuple[str, str]

    def knows(self, language: str) -> bool:
        return language in self.languages

    def embed(self, texts: Sequence[str], tokens: int = 64) -> Floats:
        """Return a (texts, dimensions) array of unit rows, from each text's first `tokens`.

        Raises `ImproperlyConfigured` if this process cannot load the model.
        """
        return _load(self.files).embed(texts, tokens)


def current() -> Embedder | None:
    """Return the installed model, or None if the site works on words alone."""
    rows = SentenceModel.objects.values_list("digest", "languages", "network", "tokenizer")
    for digest, languages, network, tokenizer in rows:
        return Embedder(digest, tuple(languages), (network, tokenizer))
    return None


@lru_cache(maxsize=1)
def _load(files: tuple[str, str]) -> Encoder:
    try:
        with upload_storage().open(files[0]) as network, upload_storage().open(files[1]) as words:
            return Encoder(network.read(), words.read())
    except Exception as error:  # storages and onnxruntime share no narrower class
        raise ImproperlyConfigured(
            f"The sentence model cannot be loaded: {error}. Each process needs phrasemine[model] "
            "and the site's storage. Run phrasemine_model again, or phrasemine_model --remove."
        ) from error

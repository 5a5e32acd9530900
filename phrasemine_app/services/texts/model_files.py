"""Install and remove the site's sentence model. This is the only code that downloads anything."""

import re
from collections.abc import Collection, Sequence
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction

from phrasemine_app.models import MiningState, PassageVectors, ResourceText, SentenceModel
from phrasemine_app.models.bulk import delete_rows
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.texts.model import Encoder

DEFAULT = "Xenova/all-MiniLM-L6-v2"
NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""Where a model may keep its network, the quickest first."""
TOKENIZER, CARD = "tokenizer.json", "README.md"
LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
HUB_SECONDS = 5
"""How long the model hub has for its first answer."""


class ModelError(Exception):
    """A model could not be installed. The message says why."""


def install(source: str, languages: Sequence[str] = ()) -> SentenceModel:
    """Make a folder's model, or the model hub's of that name, the site's, if it works.

    With no `languages` it has those of its model card, or else English.
    """
    if not all(map(find_spec, LIBRARIES)):
        raise ModelError('Its libraries are missing. Run: pip install "phrasemine[model]"')
    if wrong := [language for language in languages if not _codes([language])]:
        raise ModelError(f'"{wrong[0]}" is not a language code, such as en or es.')
    with TemporaryDirectory() as scratch:
        folder = Path(source) if Path(source).is_dir() else _download(source, Path(scratch))
        present = [name for name in (*NETWORKS, TOKENIZER) if (folder / name).is_file()]
        try:
            network, tokenizer = ((folder / name).read_bytes() for name in _needed(present))
        except OSError as error:
            raise ModelError(f"It could not be read: {error}") from error
        codes = _codes(languages or _card_languages(folder / CARD)) or ["en"]
    _check(network, tokenizer)
    digest = sha256(b"\0".join([network, tokenizer, " ".join(codes).encode()])).hexdigest()
    new = SentenceModel(pk=1, digest=digest, name=source, languages=codes)
    storage, place = upload_storage(), f"phrasemine/model/{digest[:16]}"
    try:
        new.network = storage.save(f"{place}.onnx", ContentFile(network))
        new.tokenizer = storage.save(f"{place}.json", ContentFile(tokenizer))
    except OSError as error:
        _delete_files(new)
        raise ModelError(f"It could not be stored: {error}") from error
    _replace(new)
    return new


def remove() -> bool:
    """Go back to words alone, and return whether there was a model."""
    return _replace(None) is not None


def _download(name: str, folder: Path) -> Path:
    import huggingface_hub as hub

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ModelError(f"It is neither a folder nor a model's name, such as {DEFAULT}.")
    try:
        # One request that is not retried, so that a machine with no network hears at once.
        about = hub.model_info(name, timeout=HUB_SECONDS)
        present = {file.rfilename for file in about.siblings or ()}
        for file in (*_needed(present), *present & {CARD}):
            hub.hf_hub_download(name, file, revision=about.sha, local_dir=folder, cache_dir=folder)
    except ModelError:
        raise
    except Exception as error:  # the hub's client passes on those of its HTTP library
        raise ModelError(f"It could not be downloaded: {error}") from error
    return folder


def _needed(present: Collection[str]) -> tuple[str, str]:
    """Choose the network and the tokenizer from a model's files."""
    networks = [name for name in NETWORKS if name in present]
    if not networks or TOKENIZER not in present:
        raise ModelError(f"It needs {TOKENIZER} and one of {', '.join(NETWORKS)}.")
    return networks[0], TOKENIZER


def _card_languages(card: Path) -> list[str]:
    from huggingface_hub import metadata_load

    try:
        stated = (metadata_load(card) or {}).get("language", []) if card.is_file() else []
    except Exception as error:
        raise ModelError(f"Its {CARD} is unreadable, so give --languages: {error}") from error
    # YAML reads Norwegian's "no" as false.
    return [str(code or "no") for code in (stated if isinstance(stated, list) else [stated])]


def _codes(languages: Sequence[str]) -> list[str]:
    """Return languages' codes as the analyser writes them, without words such as "multilingual"."""
    codes = {language.lower().partition("-")[0] for language in languages}
    codes = {"no" if code in ("nb", "nn") else code for code in codes}
    return sorted(code for code in codes if re.fullmatch("[a-z]{2,3}", code))


def _check(network: bytes, tokenizer: bytes) -> None:
    sentences = ["Cells divide.", "A force changes the motion of a body."]
    try:
        first, second = Encoder(network, tokenizer).embed(sentences, 64)
    except Exception as error:  # onnxruntime's errors share no narrower class
        raise ModelError(f"It could not embed a sentence: {error}") from error
    if not first @ second < 0.9999 or not np.allclose([first @ first, second @ second], 1, 1e-3):
        raise ModelError("It does not tell one sentence from another.")


def _replace(new: SentenceModel | None) -> SentenceModel | None:
    """Change the row, delete what belongs to the old model, and have courses mined again."""
    with transaction.atomic():
        old = SentenceModel.objects.select_for_update().first()
        if new:
            new.save()
        else:
            SentenceModel.objects.all().delete()
    if old:
        _delete_files(old, kept=(new.network, new.tokenizer) if new else ())
    if (old and old.digest) != (new and new.digest):
        for course_id in MiningState.objects.exclude(stamp="").values_list("pk", flat=True):
            with transaction.atomic():
                if MiningState.lock(course_id):
                    texts = ResourceText.objects.filter(resource__course=course_id)
                    texts.exclude(embedding_model="").update(embedding=b"", embedding_model="")
                    texts.update(passages_embedded=False)
                    delete_rows(PassageVectors, course=course_id)
                    queue.enqueue(course_id, queue.Job.MINE)
    return old


def _delete_files(model: SentenceModel, kept: Collection[str] = ()) -> None:
    for name in {model.network, model.tokenizer} - {"", *kept}:
        upload_storage().delete(name)

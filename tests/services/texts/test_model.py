"""Installing a sentence model, and embedding texts with it."""

import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub.constants
import numpy as np
import pytest
from django.core.management import CommandError

from phrasemine_app.models import Resource, SentenceModel
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.texts import model, model_files
from testkit.sentence_model import write_model


def test_rows_are_unit_vectors_in_the_order_given_whatever_shares_their_batch(install):
    assert model.current() is None
    install()
    texts = [f"{word} " * (40 - at) for at, word in enumerate(["cell", "tariff", "force"] * 13)]
    vectors = model.current().embed(texts)
    assert vectors.dtype == np.float32
    assert vectors == pytest.approx(np.eye(4)[[1, 2, 3] * 13])
    assert len(model.current().embed([])) == 0
    assert np.isfinite(model.current().embed([""])).all()


def test_a_text_is_cut_at_the_tokens_asked_for(install):
    install()
    assert model.current().embed(["cell cell tariff"], tokens=2)[0].tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("card", "flags", "known"),
    [
        ("", [], ("en",)),
        ("language: de", [], ("de",)),
        ("language: [multilingual, pt-BR, no, nb, es]", [], ("es", "no", "pt")),
        ("language: de", ["--languages", "FR, it"], ("fr", "it")),
    ],
)
def test_the_languages_are_those_given_or_else_the_cards(install, card, flags, known):
    assert ", ".join(known) in install(*flags, card=card)
    assert model.current().languages == known


def test_replacing_or_removing_a_model_deletes_its_files(install, run):
    install()
    first = model.current()
    install(meanings=["cell", "force"])
    second = model.current()
    assert first.id != second.id
    assert [*map(upload_storage().exists, first.files + second.files)] == [False, False, True, True]
    assert "removed" in run("--remove")
    assert model.current() is None
    assert not any(map(upload_storage().exists, second.files))
    assert "No model" in run("--remove")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "needs tokenizer.json"),
        (lambda folder: (folder / "model.onnx").write_text("cut short"), "could not embed"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "could not embed"),
        (lambda folder: write_model(folder, ["zebra"]), "does not tell one sentence"),
        (lambda folder: write_model(folder, card="[unclosed"), "README.md is unreadable"),
        (shutil.rmtree, "neither a folder nor"),
    ],
)
def test_a_model_that_does_not_work_changes_nothing(install, run, tmp_path, spoil, cause):
    install()
    before = model.current()
    spoil(folder := write_model(tmp_path / "new", ["force"]))
    with pytest.raises(CommandError, match=cause):
        run(folder)
    assert model.current() == before
    assert all(map(upload_storage().exists, before.files))


def test_wrong_arguments_and_missing_libraries_are_named(install, run, monkeypatch):
    with pytest.raises(CommandError, match='"Spanish" is not a language code'):
        install("--languages", "Spanish")
    with pytest.raises(CommandError, match="takes neither"):
        run("some/model", "--remove")
    monkeypatch.setattr(model_files, "find_spec", lambda name: None)
    with pytest.raises(CommandError, match=r"phrasemine\[model\]"):
        install()


def test_only_the_needed_files_are_downloaded_and_none_stays_behind(run, tmp_path, monkeypatch):
    source, fetched = write_model(tmp_path, card="language: sv"), []
    names = ["model.onnx", "model.safetensors", "tokenizer.json", "README.md"]
    about = SimpleNamespace(sha="1", siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(repository, name, local_dir, **options):
        fetched.append(Path(shutil.copy(source / name, local_dir)))

    monkeypatch.setattr(huggingface_hub, "model_info", lambda *args, **options: about)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    run()
    assert [path.name for path in fetched] == ["model.onnx", "tokenizer.json", "README.md"]
    assert not any(path.exists() for path in fetched)
    assert SentenceModel.objects.values_list("name", "languages").get() == (
        model_files.DEFAULT,
        ["sv"],
    )


UNLIKE_WORDS = {
    "weather": [
        "Heavy rain and thunder expected tonight",
        "A storm brings strong winds",
        "Forecast: cloudy skies with showers",
        "Snowfall during the winter blizzard",
        "Hurricanes, tornadoes or cyclones",
    ],
    "cooking": [
        "Bake bread in a hot oven",
        "A recipe for tomato soup",
        "Fry onions with garlic and butter",
        "Roasting chicken for dinner",
        "Boil pasta, then add sauce",
    ],
    "music": [
        "Playing guitar chords",
        "A piano sonata by Mozart",
        "Singers rehearse their melody",
        "Violins in an orchestra",
        "Jazz rhythm on drums",
    ],
}


@pytest.mark.model
def test_the_default_model_brings_together_short_texts_with_no_word_in_common(
    run, course, mine, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HOME", str(tmp_path))
    assert "for texts in: en." in run()
    for texts in zip(*UNLIKE_WORDS.values(), strict=True):
        for text in texts:
            Resource.objects.create(course=course, key=text, title=text, body=text, published=True)
    mine(course)
    commonest = [Counter(map(home, texts)).most_common(1)[0] for texts in UNLIKE_WORDS.values()]
    assert len({topic for topic, _ in commonest} - {None}) == 3
    for topic, count in commonest:
        assert count >= max(4, topic.own_size - 1)

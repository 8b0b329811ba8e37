"""The model file and the corpus folder of each release still open."""

import shutil
from pathlib import Path

import pytest

from expansion.corpus.folder import CorpusFolder
from expansion.model_file import load_labeler
from tests.writing import roles_of, sale

RELEASES = Path(__file__).parents[1] / "releases"


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*.model")), ids=lambda path: path.stem)
def test_a_stored_model_labels_a_new_sentence(path):
    [labelled] = load_labeler(path).label([sale("Ida", "van")])
    [instance] = labelled.frames
    assert (instance.frame, instance.lu) == ("Commerce_sell", "sell.v")
    assert roles_of(labelled, instance) == {"Seller": "Ida", "Wares": "the van"}


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*.corpus")), ids=lambda path: path.stem)
def test_a_stored_corpus_folder_gives_its_sentences_and_parses(path, tmp_path):
    corpus = CorpusFolder(shutil.copytree(path, tmp_path / "corpus"))
    written = [sale(name, thing) for name in ("Mia", "Tom", "Ann") for thing in ("kite", "drum")]
    assert [(s.text, s.tokens) for s in corpus.sample()] == [(s.text, s.tokens) for s in written]

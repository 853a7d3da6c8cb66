"""A model finds again the tagger and the parser that it was trained with."""

import pytest

from ppi_spark.errors import InputError
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagger

OWN = Tagger(ModelFolder.build(Tagger.KIND, Tagger.FORMAT_VERSION, {"heads": {}}, files={"weights": b"own"}))


def model(**info):
    return ModelFolder.build("made-up", 1, info, files={"weights": b"the model's"})


def test_a_model_holds_a_copy_only_of_what_is_not_shipped(tmp_path):
    Parser.load().attached_to(OWN.attached_to(model())).save(Location.parse(tmp_path))
    loaded = ModelFolder.load("made-up", 1, Location.parse(tmp_path))
    assert set(loaded.files) == {"model.json", "weights", "tagger.model.json", "tagger.weights"}
    assert Tagger.used_by(loaded).folder == OWN.folder
    assert Parser.used_by(loaded).folder == Parser.load().folder


def test_no_other_tagger_stands_in():
    with pytest.raises(InputError, match="trained with another release's tagger"):
        Tagger.used_by(model(tagger=OWN.fingerprint))
    with pytest.raises(InputError, match="made with another tagger"):
        Tagger.load().attached_to(model(tagger=OWN.fingerprint))

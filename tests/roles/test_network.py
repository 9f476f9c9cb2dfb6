import numpy as np
import pytest
import torch

from provenance.roles.classifier import WEIGHTS
from provenance.roles.network import Network, Place
from provenance.roles.tokens import SYMBOLS, TOKENS, Vocabulary
from scripts.roles.examples import Example
from scripts.roles.fitting import encode
from scripts.roles.model import Model, Row

VOCABULARY = Vocabulary([*SYMBOLS, "fix", "this", "proof", "##read", "##r", "word", "mid", ":", "500", "!"])


def pieces(text, limit=TOKENS):
    return " ".join(VOCABULARY.pieces[i] for i in VOCABULARY.tokenise(text, limit).ids)


def test_words_are_cut_into_the_longest_known_pieces():
    assert (
        pieces("\n Proofread THIS!!!\r\n\r\nfíx\n文章 zebra ") == "[CLS] proof ##read this ! ¶ fix § [UNK] [UNK] [SEP]"
    )


def test_a_number_is_read_beside_the_length_of_the_message():
    short, long = (VOCABULARY.tokenise("500 " + "word " * count).shapes[1] for count in (10, 2000))
    assert short > long


def test_a_long_message_keeps_its_ends_and_the_end_of_its_first_line():
    read = pieces("proof " + "word " * 100 + "fix this\n" + "word " * 200 + "mid " + "word " * 200 + "!", 40)
    assert len(read.split()) == 40
    assert read.startswith("[CLS] proof")
    assert read.endswith("! [SEP]")
    assert "fix this §" in read
    assert "mid" not in read


def test_numpy_reads_as_torch_does(tmp_path):
    torch.manual_seed(0)
    model = Model(VOCABULARY, width=24, inner=32).eval()
    for added in model.shapes, model.places, model.intents:
        torch.nn.init.normal_(added.weight, std=0.2)
    model.save(tmp_path / "weights.npz")
    network = Network.load(tmp_path / "weights.npz")
    model.load_state_dict({name: torch.from_numpy(array) for name, array in network.weights.items()})
    messages = [("Fix this: word word", Place.OPENING), ("500 word", Place.LATER), ("proofread", Place.SYSTEM)]
    rows = [encode(VOCABULARY, Example.of((), [(text, True)], place)) for text, place in messages]
    readings = network.read([(VOCABULARY.tokenise(text), place) for text, place in messages])
    expected = model(Row.batch(rows))[0].softmax(-1).detach().numpy()
    assert np.array([reading.intents for reading in readings]) == pytest.approx(expected, abs=1e-3)


def test_the_weights_are_plain_arrays():
    assert WEIGHTS.stat().st_size < 11_000_000
    with np.load(WEIGHTS, allow_pickle=False) as file:
        assert {file[name].dtype.kind for name in file} == {"u", "i", "f"}

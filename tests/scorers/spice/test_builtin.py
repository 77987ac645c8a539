"""The built-in parser, and the code that trains it."""

import io
import random
import subprocess
import sys

import numpy as np
import pytest

from refscore.data.files import read_packaged
from refscore.scorers.spice.builtin.decoding import Flag, Link, decode
from refscore.scorers.spice.builtin.network import Network
from refscore.scorers.spice.builtin.vocabulary import forms_of
from refscore.text.tokens import Tokens
from tests.scorers.spice.trees import parts
from tests.support import ROOT, rows, shared_path

SENTENCES = [
    "a tall man is holding his red umbrella in front of a shop",
    "two zorbs are wugging on a snow-covered hill",
    "a cat sleeps on the neighbour 's car",
    "a red bus",
    "dogs",
]


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")


def outputs(network, sentences):
    """Return the flags and links of each sentence, the longest first."""
    ordered = sorted(sentences, key=lambda sentence: -len(sentence.split()))
    found = [own for run in network.run(Tokens.from_spaced(ordered)) for own in zip(*run, strict=True)]
    return dict(zip(ordered, found, strict=True))


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("A woman is wearing a jacket.", "woman, wear, jacket"),
        ("The shirt is white.", "shirt, white"),
        ("A giraffe is on top of the dirt.", "giraffe, on top of, dirt"),
        ("Five kites are in the sky.", "kite, five; kite, in, sky"),
        ("A man is brushing his teeth.", "man, brush, tooth; man, have, tooth"),
        ("A blue and white boat with two sails.", "boat, blue; boat, white; boat, with, sail; sail, two"),
        ("A wombat is nibbling the turnips.", "wombat, nibble, turnip"),
    ],
)
def test_it_follows_the_official_rules(builtin_scorer, caption, expected):
    graph = builtin_scorer.scene_graph(caption)
    assert set(map(tuple, graph.attributes + graph.relations)) == parts(expected)


def test_a_pointer_never_goes_forward_however_low_its_scores():
    links = np.zeros((1, len(Link), 2, 2), np.float32)
    links[0, Link.POSSESSION, 0, 1], links[0, Link.ANTECEDENT, 0, 0] = 1, -5
    flags = np.zeros((1, 2, len(Flag)), np.float32)
    assert decode([[forms_of("his"), forms_of("hat")]], flags, links, 0.5) == [[("his", "have", "hat")]]


def test_a_sentence_gets_the_same_bits_in_any_batch():
    network = Network(read_packaged("spice-parser.npz"))
    chance, words = random.Random(0), " ".join(SENTENCES).split()
    others = [" ".join(chance.choices(words, k=chance.randint(1, 15))) for _ in range(200)]
    together = outputs(network, SENTENCES + others)
    for sentence in SENTENCES + others[:20]:
        for alone, among in zip(outputs(network, [sentence])[sentence], together[sentence], strict=True):
            np.testing.assert_array_equal(alone, among)


def test_it_needs_no_other_library_and_stores_no_caption(cache_folder):
    code = (
        "import sys, refscore; print(refscore.SpiceScorer().score(['a red bus'], ['a bus']).score > 0,"
        " {'spacy', 'stanza', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True set()"
    assert not list(cache_folder.glob("spice*"))


def test_weights_of_another_format_are_refused():
    file = io.BytesIO()
    np.savez(file, version=2)
    with pytest.raises(ValueError, match="format 2, not 1"):
        Network(file.getvalue())


def test_targets_decode_to_the_official_tuples(scripts):
    from caption_parser.alignment import align
    from spice_agreement import comparable_tuples

    data = rows("coco_java_tuples")[::5]
    same = 0
    for row in data:
        words, official = row["caption"].split(), list(map(tuple, row["tuples"]))
        flags, links = align(words, official)
        (found,) = decode([list(map(forms_of, words))], flags[None], links[None], 0.5)
        same += comparable_tuples(found) == comparable_tuples(official)
    assert same / len(data) > 0.98


def test_training_never_sees_a_development_caption(scripts):
    from caption_parser.corpus import labelled, unlabelled

    data = shared_path("data")
    seen = {*unlabelled(data), *(caption.words for caption in labelled(data, "train"))}
    assert len(seen) > 30_000
    assert not seen & {caption.words for caption in labelled(data, "dev")}


def test_training_repeats_itself_and_numpy_runs_what_torch_learned(scripts):
    torch = pytest.importorskip("torch")
    from caption_parser.corpus import Caption
    from caption_parser.export import export
    from caption_parser.model import Model, narrowed
    from caption_parser.training import Vocabulary, train
    from train_caption_parser import seed

    sentences = [tuple(sentence.split()) for sentence in SENTENCES]
    vocabulary = Vocabulary(sentences * 2)
    examples = [vocabulary.example(Caption(words, [words[-1:], words[:-3:-1]])) for words in sentences]
    files = []
    for _ in range(2):
        seed(0)
        model = narrowed(Model(len(vocabulary.names), 24, 2, 0.1), 16, 0.1)
        train(model, vocabulary, [examples] * 3, rate=0.2)
        files.append(export(model, vocabulary.names, 0.5))
    assert files[0] == files[1]
    for sentence, (flags, links) in outputs(Network(files[0]), SENTENCES).items():
        with torch.no_grad():
            expected = model(model.encode(vocabulary.features(sentence.split())[None], torch.zeros(1)))
        assert flags == pytest.approx(expected[0][0].sigmoid().numpy(), abs=0.01)
        split = Link.PREPOSITION
        assert links[:split] == pytest.approx(expected[1][0, :split].sigmoid().numpy(), abs=0.02)
        assert links[split:] == pytest.approx(expected[1][0, split:].numpy(), abs=0.1)

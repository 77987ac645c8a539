"""A sentence's tuples are bounded by its length, and no real caption reaches the bound."""

import numpy as np
import pytest

from refscore.scorers.spice.builtin import decoding
from refscore.scorers.spice.builtin.parser import BuiltinParser
from refscore.scorers.spice.builtin.vocabulary import forms_of
from refscore.scorers.spice.conllu import read_conllu
from refscore.scorers.spice.english import sentences_of
from refscore.scorers.spice.rules import tree_tuples
from tests.support import rows

TUPLES_PER_WORD = 17


@pytest.mark.parametrize("loop", ["of", "a man holding", "his", "dog and", "is on"])
def test_a_repetition_loop(loop):
    words = f"a photo {f'{loop} ' * 98}".split()[:100]
    assert len(BuiltinParser().tuples([" ".join(words)])[0]) <= TUPLES_PER_WORD * 100


def test_a_network_that_links_every_word_to_every_other():
    flags = np.ones((2, 40, len(decoding.Flag)), np.float32)
    links = np.ones((2, len(decoding.Link), 40, 40), np.float32)
    first, second = decoding.decode([[forms_of("dog")] * 40] * 2, flags, links, 0.5)
    assert first == second
    assert ("dog",) in first
    assert len(first) <= TUPLES_PER_WORD * 40


@pytest.mark.parametrize("rules", ["official", "paper"])
def test_a_tree_with_many_subjects_verbs_and_objects(rules):
    words = [("dog", "NOUN", "NN", 31, "nsubj"), *[("dog", "NOUN", "NN", 1, "conj")] * 29]
    words += [("chase", "VERB", "VBP", 0, "root")]
    words += [("cat", "NOUN", "NN", 31, "obj"), *[("cat", "NOUN", "NN", 32, "conj")] * 38]
    words += [("run", "VERB", "VBP", 31, "conj")] * 30
    (tree,) = read_conllu(
        "".join(
            f"{at}\t{text}\t{text}\t{part}\t{tag}\t_\t{head}\t{label}\t_\t_\n"
            for at, (text, part, tag, head, label) in enumerate(words, 1)
        )
    )
    tuples = tree_tuples(tree, rules)
    assert {("dog",), ("cat",), ("dog", "chase", "cat")} <= set(tuples)
    assert len(tuples) <= 10 * len(words)


def test_real_captions_keep_all_their_tuples(monkeypatch):
    captions = [text for row in rows("coco_karpathy_test") for text in row["references"]]
    longest = sorted(captions, key=len)[-300:]
    sentences = [sentence for own in sentences_of(longest, as_coco=True) for sentence in own]
    bounded = BuiltinParser().tuples(sentences)
    monkeypatch.setattr(decoding, "MAX_PER_WORD", 10**6)
    assert BuiltinParser().tuples(sentences) == bounded

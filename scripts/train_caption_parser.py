"""Train SPICE's built-in caption parser, and write src/refscore/data/spice-parser.npz.

It needs torch, spaCy with en_core_web_sm, and the data folder that REFSCORE_SHARED names. The `dev` split
chose the settings, and is never learned from.

It takes about half an hour on one core that has bfloat16 instructions. Every stage is seeded, so the same
processor and libraries (torch 2.13, en_core_web_sm 3.8) give the same file. Others round differently.
"""

import argparse
import copy
import random
from pathlib import Path

import torch
from benchmarks.harness import DATA, ROOT
from caption_parser.corpus import labelled, parsed_by_spacy, unlabelled
from caption_parser.export import export
from caption_parser.model import Model, narrowed
from caption_parser.training import Example, Vocabulary, predict, train

TEACHERS = 4
THRESHOLD = 0.5


def seed(number: int) -> None:
    random.seed(number)
    torch.manual_seed(number)


def pretrain(vocabulary: Vocabulary, official: list[Example], from_spacy: list[Example]) -> Model:
    """Learn the grammar of captions, mostly from spaCy."""
    seed(0)
    model = Model(len(vocabulary.names), hidden=128, layers=2, dropout=0.2)
    train(model, vocabulary, [from_spacy + official] * 4, rate=4e-3)
    return model


def teacher(
    number: int, pretrained: Model, vocabulary: Vocabulary, official: list[Example], from_spacy: list[Example]
) -> Model:
    """Learn the official parser's ways, mostly from its tuples."""
    seed(number)
    model = copy.deepcopy(pretrained)
    model.dropout = 0.3
    train(model, vocabulary, [official * 3 + random.sample(from_spacy, 6000) for _ in range(6)], rate=6e-3)
    return model


def student(start: Model, vocabulary: Vocabulary, official: list[Example], taught: list[Example]) -> Model:
    """Fit a quicker network to the official tuples, and to the teachers' chances for other captions."""
    seed(TEACHERS + 1)
    model = narrowed(start, hidden=96, dropout=0.15)
    train(model, vocabulary, [taught + official * 2] * 10, rate=4e-3)
    return model


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--output", type=Path, default=ROOT / "src/refscore/data/spice-parser.npz")
    output = arguments.parse_args().output
    torch.set_num_threads(1)

    captions, others = labelled(DATA, "train"), unlabelled(DATA)
    parsed = parsed_by_spacy([*others, *(caption.words for caption in captions)])
    vocabulary = Vocabulary(caption.words for caption in parsed)
    official, from_spacy = (list(map(vocabulary.example, part)) for part in (captions, parsed))
    pretrained = pretrain(vocabulary, official, from_spacy)
    teachers = [teacher(n + 1, pretrained, vocabulary, official, from_spacy) for n in range(TEACHERS)]
    model = student(teachers[0], vocabulary, official, list(predict(teachers, vocabulary, others)))
    output.write_bytes(export(model, vocabulary.names, THRESHOLD))


if __name__ == "__main__":
    main()

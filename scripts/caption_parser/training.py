"""Examples as tensors, the loss, and the training loop."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from caption_parser.alignment import align
from caption_parser.corpus import Caption, Words
from caption_parser.model import Model
from refscore.scorers.spice.builtin.decoding import Flag, Link
from refscore.scorers.spice.builtin.vocabulary import features_of

BATCH_SENTENCES = 40
SYNTAX_WEIGHT = 0.5
_NO_SYNTAX = -100  # The target that cross_entropy ignores.
# Without these instructions, torch's LSTM fails in bfloat16.
_HAS_BFLOAT16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()


class Example(NamedTuple):
    """A sentence and its targets, or a batch of them of one length. Targets may be chances."""

    features: Tensor
    flags: Tensor
    links: Tensor
    syntax: Tensor


class Vocabulary:
    """Numbers the features that occur twice or more, from 1, and spaCy's labels."""

    def __init__(self, sentences: Iterable[Words]) -> None:
        words = Counter(word for sentence in sentences for word in sentence)
        counts: Counter[str] = Counter()
        for word, count in words.items():
            counts.update(dict.fromkeys(features_of(word), count))
        self.names = ["", *sorted(name for name, count in counts.items() if count > 1)]
        # A rare feature is often hidden, so that the network learns to read unknown words.
        self.hide_chance = torch.tensor([0.04 + 1.5 / (2 + counts[name]) for name in self.names])
        self.hide_chance[[name.startswith("word ") for name in self.names]] += 0.06
        number = {name: at for at, name in enumerate(self.names)}
        self._features = {word: [number.get(name, 0) for name in features_of(word)] for word in words}
        self._number = number
        self._labels: dict[str, int] = {}

    def features(self, words: Words) -> Tensor:
        """Return the numbers of each word's features."""
        return torch.tensor(
            [
                self._features.get(word) or [self._number.get(name, 0) for name in features_of(word)]
                for word in words
            ]
        )

    def example(self, caption: Caption) -> Example:
        """Turn a caption's tuples and syntax into targets."""
        flags, links = map(torch.from_numpy, align(caption.words, caption.tuples))
        syntax = [[self._label(tag), self._label(relation), head] for tag, relation, head in caption.syntax]
        unknown = [[_NO_SYNTAX] * 3] * len(flags)
        return Example(self.features(caption.words), flags, links, torch.tensor(syntax or unknown))

    def _label(self, name: str) -> int:
        return self._labels.setdefault(name, len(self._labels))


def _by_length(lengths: Sequence[int], order: Iterable[int], size: int) -> list[list[int]]:
    groups = defaultdict(list)
    for at in order:
        groups[lengths[at]].append(at)
    return [group[start : start + size] for group in groups.values() for start in range(0, len(group), size)]


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    order = random.sample(range(len(examples)), len(examples))
    batches = _by_length([len(example.flags) for example in examples], order, BATCH_SENTENCES)
    random.shuffle(batches)
    return [[examples[at] for at in batch] for batch in batches]


def _pointer_logits(links: Tensor) -> Tensor:
    """A preposition and an antecedent come before the word that points to them."""
    later = torch.ones(links.shape[2:], dtype=torch.bool).triu(1)
    return links[:, Link.PREPOSITION :].masked_fill(later, -1e4)


def _weights(batch: Example) -> tuple[Tensor, Tensor]:
    """Weigh each flag, and each word's links, by the chance that a tuple depends on them."""
    objects, links = batch.flags[:, :, Flag.OBJECT], batch.links
    is_verb = links[:, Link.SUBJECT].amax(2)
    complements = links[:, Link.COMPLEMENT] * is_verb[:, :, None]
    is_target = torch.maximum(links[:, Link.MODIFIER], complements).amax(1)
    heads = links[:, : Link.SUBJECT].amax(1).amax(2)
    is_noun = torch.stack([is_target, heads, links[:, Link.SUBJECT].amax(1)]).amax(0)
    is_named = torch.stack([objects, is_verb, links[:, Link.ATTRIBUTE].amax(1)]).amax(0)
    is_preposition = (links[:, Link.PREPOSITION].tril(-1) * is_target[:, :, None]).amax(1)
    always = torch.ones_like(objects)
    of_flags = torch.stack([always, is_named, is_preposition], dim=2)
    of_links = torch.stack([always, always, always, always, is_verb, is_verb, is_target, is_noun], dim=1)
    return of_flags, of_links[..., None]


def _loss(model: Model, batch: Example) -> Tensor:
    from_spacy = batch.syntax[:, 0, 0] != _NO_SYNTAX
    with torch.autocast("cpu", torch.bfloat16, _HAS_BFLOAT16):
        states = model.encode(batch.features, from_spacy)
        flags, links = model(states)
        syntax = model.syntax(states) if from_spacy.any() else ()
    of_flags, of_links = _weights(batch)
    split = Link.PREPOSITION
    loss = binary_cross_entropy_with_logits(flags, batch.flags, of_flags, reduction="sum")
    loss += binary_cross_entropy_with_logits(
        links[:, :split], batch.links[:, :split], of_links[:, :split], reduction="sum"
    )
    loss -= (_pointer_logits(links).log_softmax(3) * batch.links[:, split:] * of_links[:, split:]).sum()
    for logits, targets in zip(syntax, batch.syntax.unbind(2), strict=False):
        loss += SYNTAX_WEIGHT * cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
    return loss / BATCH_SENTENCES


def train(model: Model, vocabulary: Vocabulary, epochs: Iterable[Sequence[Example]], rate: float) -> None:
    """Learn from each epoch's examples in turn, at a rate that rises quickly and then falls to zero."""
    batches = [batch for examples in epochs for batch in _batches(examples)]
    optimizer = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    model.train()
    for step, examples in enumerate(batches):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1 - step / len(batches))
        batch = Example(*map(torch.stack, zip(*examples, strict=True)))
        hidden = torch.rand(batch.features.shape) < vocabulary.hide_chance[batch.features]
        _loss(model, batch._replace(features=batch.features.masked_fill(hidden, 0))).backward()
        optimizer.step()
        optimizer.zero_grad()
    model.eval()


@torch.no_grad()
def predict(models: Sequence[Model], vocabulary: Vocabulary, sentences: Sequence[Words]) -> Iterator[Example]:
    """Yield each sentence with the mean of the models' chances as its targets."""
    found = {}
    for batch in _by_length(list(map(len, sentences)), range(len(sentences)), 256):
        features = torch.stack([vocabulary.features(sentences[at]) for at in batch])
        with torch.autocast("cpu", torch.bfloat16, _HAS_BFLOAT16):
            logits = [model(model.encode(features, torch.zeros(len(batch)))) for model in models]
        flags = torch.stack([own.sigmoid() for own, _ in logits]).mean(0)
        links = torch.stack(
            [
                torch.cat([own[:, : Link.PREPOSITION].sigmoid(), _pointer_logits(own).softmax(3)], dim=1)
                for _, own in logits
            ]
        ).mean(0)
        unknown = torch.full((features.shape[1], 3), _NO_SYNTAX)
        found |= {
            at: Example(*parts, unknown) for at, *parts in zip(batch, features, flags, links, strict=True)
        }
    return (found[at] for at in range(len(sentences)))

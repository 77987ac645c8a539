"""The network in PyTorch, for training. `refscore.scorers.spice.builtin.network` runs it in NumPy."""

import torch
from torch import Tensor, nn

from refscore.scorers.spice.builtin.decoding import Flag, Link

EMBEDDING = 96
LINK_WIDTH = 32
REACH = 12  # Words further apart count as this far.
# Room for spaCy's tags and relations, which are learned on the side and not shipped.
SYNTAX_LABELS = 128


class Model(nn.Module):
    """Summed feature embeddings, bidirectional LSTMs, and a dot product for each link between two words."""

    def __init__(self, features: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.embedding = nn.Embedding(features, EMBEDDING, padding_idx=0)
        with torch.no_grad():
            self.embedding.weight *= 0.15
        self.spacy_marker = nn.Parameter(0.15 * torch.randn(EMBEDDING))
        self.layers = nn.ModuleList(
            nn.LSTM(2 * hidden if layer else EMBEDDING, hidden, bidirectional=True, batch_first=True)
            for layer in range(layers)
        )
        self.flags = nn.Linear(2 * hidden, len(Flag))
        self.ends = nn.Linear(2 * hidden, 2 * len(Link) * LINK_WIDTH)
        self.distance = nn.Parameter(torch.zeros(len(Link), 2 * REACH + 1))
        with torch.no_grad():
            self.distance[: Link.PREPOSITION] = -4
        self.syntax_labels = nn.Linear(2 * hidden, 2 * SYNTAX_LABELS)
        self.syntax_ends = nn.Linear(2 * hidden, 2 * LINK_WIDTH)

    def encode(self, features: Tensor, from_spacy: Tensor) -> Tensor:
        """Return each word's state. `from_spacy` marks the sentences whose targets spaCy gave."""
        states = torch.tanh(self.embedding(features).sum(2) + from_spacy[:, None, None] * self.spacy_marker)
        for layer in self.layers:
            states = layer(self._drop(states))[0]
        return self._drop(states)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of the flags and of the links."""
        rows, length, _ = states.shape
        ends = torch.tanh(self.ends(states)).view(rows, length, 2, len(Link), LINK_WIDTH)
        first, second = ends.permute(2, 0, 3, 1, 4)
        places = torch.arange(length)
        apart = (places - places[:, None]).clamp(-REACH, REACH) + REACH
        return self.flags(states).float(), (first @ second.mT).float() + self.distance[:, apart]

    def syntax(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of each word's tag, relation and head."""
        tags, relations = self.syntax_labels(states).float().chunk(2, dim=2)
        words, heads = self.syntax_ends(states).chunk(2, dim=2)
        return tags, relations, (words @ heads.mT).float()

    def _drop(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        # One mask for all the words of a sentence.
        kept = torch.rand(len(states), 1, states.shape[2]) >= self.dropout
        return states * (kept / (1 - self.dropout)).to(states.dtype)


def narrowed(model: Model, hidden: int, dropout: float) -> Model:
    """Return a copy with the first `hidden` units of each LSTM. Dropout lets it spare the rest."""
    before = model.layers[0].hidden_size
    assert isinstance(before, int)
    narrow = Model(model.embedding.num_embeddings, hidden, len(model.layers), dropout)
    state = model.state_dict()
    for name, wanted in narrow.state_dict().items():
        for axis, (size, kept) in enumerate(zip(state[name].shape, wanted.shape, strict=True)):
            if size != kept:
                units = state[name].unflatten(axis, (-1, before)).narrow(axis + 1, 0, hidden)
                # Along axis 1 lie the inputs, and fewer of them must add up to as much.
                state[name] = units.flatten(axis, axis + 1) * (before / hidden if axis else 1)
    narrow.load_state_dict(state)
    return narrow

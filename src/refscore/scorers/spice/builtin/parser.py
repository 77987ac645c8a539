"""From sentences to tuples, through the network that ships with the package."""

from collections.abc import Iterator, Sequence
from itertools import islice

from refscore._runtime.digests import digest
from refscore._runtime.kernels import run_in_blocks
from refscore._runtime.locks import NO_FORK, cached_property
from refscore.data.files import read_packaged
from refscore.scorers.spice.builtin.decoding import decode
from refscore.scorers.spice.builtin.network import Network
from refscore.scorers.spice.builtin.vocabulary import forms_of
from refscore.scorers.spice.reader import SceneTuple
from refscore.scorers.spice.rules import Rules
from refscore.text.tokens import Tokens

# A batch of this size keeps the matrix products at full speed, and still fits the processor's cache.
_BATCH_WORDS = 1400
_WORD_COST = 100
_WEIGHTS = "spice-parser.npz"


class BuiltinParser:
    """Gives the official program's tuples directly, with no tree. It is safe from several threads."""

    @cached_property
    def signature(self) -> str:
        return f"builtin-{digest(read_packaged(_WEIGHTS), length=8)}"

    def tuples(self, sentences: Sequence[str], rules: Rules = "official") -> list[list[SceneTuple]]:
        """Return the tuples of each sentence. The network has learned only the official rules."""
        found: dict[str, list[SceneTuple]] = {}
        batches, network = list(_batches(sentences)), self._network
        tokens = list(map(Tokens.from_spaced, batches))

        def work(start: int, stop: int) -> None:
            # One thread decodes, which holds the GIL, while another multiplies.
            for at in range(start, stop):
                remaining = iter(batches[at])
                for flags, links in network.run(tokens[at]):
                    texts = list(islice(remaining, len(flags)))
                    words = [list(map(forms_of, text.split())) for text in texts]
                    found.update(zip(texts, decode(words, flags, links, network.threshold), strict=True))

        with NO_FORK:
            run_in_blocks(work, len(batches), _WORD_COST * sum(len(batch.ids) for batch in tokens))
        return [found[sentence] for sentence in sentences]

    @cached_property
    def _network(self) -> Network:
        network = Network(read_packaged(_WEIGHTS))
        # Load the kernels now. That takes NO_FORK, which `tuples` holds while its threads run.
        first = Tokens.from_lists([["a", "dog"]])
        with NO_FORK:
            list(network.run(first))
        return network


def _batches(sentences: Sequence[str]) -> Iterator[list[str]]:
    """Yield the sentences from the longest to the shortest."""
    ordered = sorted(sentences, key=lambda sentence: -len(sentence.split()))
    start = 0
    while start < len(ordered):
        yield ordered[start : (start := start + _BATCH_WORDS // len(ordered[start].split()) + 1)]

"""What the tokens alone show about a prediction."""

from types import SimpleNamespace

import numpy as np
import pytest

from refscore.integrations.training.token_ids import _have_decoder_start

PAD, END, UNKNOWN, WORD = range(4)


@pytest.mark.parametrize(("encoded", "expected"), [([WORD, END], True), ([WORD], False), ([UNKNOWN], False)])
def test_only_a_tokenizer_that_adds_an_end_token_shows_a_decoders_start(encoded, expected):
    tokenizer = SimpleNamespace(
        encode=lambda _: encoded,
        padding_side="right",
        all_special_ids=[PAD, END, UNKNOWN],
        pad_token_id=PAD,
        eos_token_id=END,
        unk_token_id=UNKNOWN,
        bos_token_id=None,
    )
    assert _have_decoder_start([np.array([PAD, WORD, END])], tokenizer) is expected

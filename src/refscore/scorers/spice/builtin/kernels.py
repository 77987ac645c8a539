"""The steps of the network that lie between its matrix products."""

import numpy as np

from refscore._runtime.kernels import Floats32, Ids, Table, kernel, subkernel

#: Every value that enters a product is a whole number, this many times its value in training.
STEPS = 256

_STEPS = np.float32(STEPS)
_HALF = np.float32(0.5)
# Adding this to a small float32 leaves no room for a fraction.
_ROUNDER = np.float32(3 << 22)
# Padé's approximation of order 7/6 is within 0.0001 of tanh, and reaches 1 at the limit.
_LIMIT = np.float32(4.97)
_P0, _P1, _P2 = np.float32(135135), np.float32(17325), np.float32(378)
_Q1, _Q2, _Q3 = np.float32(62370), np.float32(3150), np.float32(28)


@subkernel
def _tanh(value: np.float32) -> np.float32:
    x = min(max(value, -_LIMIT), _LIMIT)
    square = x * x
    above = _P0 + square * (_P1 + square * (_P2 + square))
    return x * above / (_P0 + square * (_Q1 + square * (_Q2 + square * _Q3)))


@subkernel
def _sigmoid(value: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * value)


@subkernel
def _in_steps(value: np.float32) -> np.float32:
    return (_STEPS * value + _ROUNDER) - _ROUNDER


@kernel
def squash(values: Table[Floats32], bias: Floats32) -> None:
    """Replace each value by the tanh of it and its column's bias, in whole steps."""
    for at in range(len(values)):
        row = values[at]
        for column in range(len(row)):
            row[column] = _in_steps(_tanh(row[column] + bias[column]))


@kernel
def advance(
    gates: Table[Floats32],
    inputs: Table[Floats32],
    words: Ids,
    bias: Floats32,
    cells: Table[Floats32],
    states: Table[Floats32],
) -> None:
    """Move each sentence's LSTM on by a word. `gates` holds the product of its state, `inputs` the word's."""
    size = cells.shape[1]
    for at in range(len(words)):
        total, word, cell, state = gates[at], inputs[words[at]], cells[at], states[at]
        for column in range(len(total)):
            total[column] += word[column] + bias[column]
        admit, keep, news, show = total[:size], total[size:], total[2 * size :], total[3 * size :]
        for unit in range(size):
            cell[unit] = _sigmoid(keep[unit]) * cell[unit] + _sigmoid(admit[unit]) * _tanh(news[unit])
        for unit in range(size):
            state[unit] = _in_steps(_sigmoid(show[unit]) * _tanh(cell[unit]))

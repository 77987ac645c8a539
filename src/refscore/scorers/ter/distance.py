"""Word edit distance within a band around the diagonal, as sacreBLEU limits it.

A table has a row for each prefix of the prediction, and a column for each prefix of the reference. Only the
band is stored, with a margin of `FAR` wherever a neighbouring row reads.
"""

import math

import numpy as np

from refscore._runtime.kernels import Bytes, Ids, Offsets, Table, subkernel

FAR = 1 << 28
_HALF_WIDTH = 25
# For each row: its first column, the one past its last, and where its column 0 would be stored.
_LOW, _HIGH, _BASE = range(3)


@subkernel
def lay_out_band(length: int, reference_length: int) -> tuple[Table[Offsets], int]:
    """Return the band of each row, and a table's size. Neither text may be empty."""
    slope = reference_length / length
    half_width = math.ceil(slope / 2 + _HALF_WIDTH) if slope / 2 > _HALF_WIDTH else _HALF_WIDTH
    band = np.empty((length + 1, 3), np.int64)
    for row in range(1, length + 1):
        diagonal = math.floor(row * slope)
        band[row, _LOW] = max(diagonal - half_width, 0)
        band[row, _HIGH] = min(diagonal + half_width, reference_length + 1)
    band[0, _LOW], band[0, _HIGH] = 0, band[1, _HIGH]
    size = 0
    for row in range(length + 1):
        band[row, _BASE] = size + 1 - band[max(row - 1, 0), _LOW]
        size = band[row, _BASE] + band[min(row + 1, length), _HIGH] + 1
    return band, size


@subkernel
def fill_row(band: Table[Offsets], row: int, word: int, reference: Ids, source: Ids, table: Ids) -> None:
    """Fill a row of `table` from the one before it in `source`, with `word` as the prediction's next."""
    low, high, base, base_above = band[row, _LOW], band[row, _HIGH], band[row, _BASE], band[row - 1, _BASE]
    cost = FAR
    if low == 0:
        cost = table[base] = source[base_above] + 1
        low = 1
    above, cells, words = source[base_above + low - 1 :], table[base + low :], reference[low - 1 : high - 1]
    for at in range(len(words)):
        cost = min(min(above[at] + (words[at] != word), above[at + 1] + 1), cost + 1)
        cells[at] = cost


@subkernel
def fill_forward(band: Table[Offsets], words: Ids, reference: Ids, table: Ids, first: int) -> int:
    """Fill in the cost of reaching each cell, with new words from `first` on. Return the distance."""
    for column in range(band[0, _HIGH]):
        table[band[0, _BASE] + column] = column
    for row in range(first + 1, len(words) + 1):
        fill_row(band, row, words[row - 1], reference, table, table)
    return int(table[band[len(words), _BASE] + len(reference)])


@subkernel
def fill_backward(band: Table[Offsets], words: Ids, reference: Ids, table: Ids, stop: int) -> None:
    """Fill in the cost from each cell to the end, where the words before `stop` are new."""
    for column in range(band[len(words), _LOW], len(reference) + 1):
        table[band[len(words), _BASE] + column] = len(reference) - column
    for row in range(stop - 1, -1, -1):
        base, below, cost = band[row, _BASE], band[row + 1, _BASE], FAR
        for column in range(band[row, _HIGH] - 1, band[row, _LOW] - 1, -1):
            differs = column == len(reference) or reference[column] != words[row]
            cost = min(min(table[below + column + 1] + differs, table[below + column] + 1), cost + 1)
            table[base + column] = cost


@subkernel
def distance_through(band: Table[Offsets], row: int, forward: Ids, backward: Ids) -> int:
    """Return the distance from one row of both tables, since every path crosses it."""
    begin, end = band[row, _BASE] + band[row, _LOW], band[row, _BASE] + band[row, _HIGH]
    before, after, least = forward[begin:end], backward[begin:end], FAR
    for at in range(len(before)):
        least = min(least, before[at] + after[at])
    return least


@subkernel
def align(
    band: Table[Offsets], words: Ids, reference: Ids, table: Ids, ends: Ids, wrong: Bytes, missed: Bytes
) -> None:
    """Trace the best path. On a tie it pairs two words, or else drops the prediction's.

    `ends[j]` is how much of the prediction the path has passed when it has passed j reference words.
    `wrong` and `missed` mark the words of the two texts that have no equal partner.
    """
    row, column = len(words), len(reference)
    wrong[:], missed[:], ends[:] = 1, 1, 0
    while row and column:
        cost, above = table[band[row, _BASE] + column], band[row - 1, _BASE] + column
        differs = words[row - 1] != reference[column - 1]
        ends[column] = row
        if table[above - 1] + differs == cost:
            row, column = row - 1, column - 1
            wrong[row] = missed[column] = differs
        elif table[above] + 1 == cost:
            row -= 1
        else:
            column -= 1

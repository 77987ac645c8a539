"""TER's view: the shifts, and then the words to substitute, delete and insert."""

import numpy as np

from refscore.core.result import Result
from refscore.report.explain.markup import Html, equation, join, legend, lines, marked, note
from refscore.report.explain.segment import Segment
from refscore.report.explain.view import View
from refscore.scorers.ter.scorer import TerScorer
from refscore.scorers.ter.shifts import count_edits, search
from refscore.text.batch import Batch

_KEPT, _SHIFTED, _SUBSTITUTED, _DELETED, _INSERTED = "", "blue", "purple", "extra", "inserted"


def _segment(scorer: TerScorer, segment: Segment) -> Html:
    """Show the edits towards the reference that needs the fewest."""
    tokens, predictions, references = scorer.tokens(Batch.check([segment.prediction], [segment.references]))
    best = int(np.argmin(count_edits(tokens, predictions.repeat(len(references)), references)))
    ids, reference_ids = (
        tokens.ids[tokens.offsets[text] : tokens.offsets[text + 1]].copy()
        for text in (predictions[0], references[best])
    )
    moved, ends = np.zeros(len(ids), np.int32), np.empty(len(reference_ids) + 1, np.int32)
    edits = search(ids, reference_ids, moved, ends)

    own, theirs = [_DELETED] * len(ids), [_INSERTED] * len(reference_ids)
    for there in np.flatnonzero(np.diff(ends)):
        here = ends[there + 1] - 1
        is_equal = ids[here] == reference_ids[there]
        own[here] = (_SHIFTED if moved[here] else _KEPT) if is_equal else _SUBSTITUTED
        theirs[there] = _KEPT if is_equal else _SUBSTITUTED
    counts = [own.count(_SUBSTITUTED), own.count(_DELETED), theirs.count(_INSERTED)]
    shifts = edits - sum(counts)

    original = tokens.words(predictions[0])
    rows = [("Prediction", marked(original, [_KEPT] * len(original) if shifts else own))]
    if shifts:
        rows.append(("Shifted", marked([tokens.vocabulary[word] for word in ids], own)))
    rows.append((segment.reference_label(best), marked(tokens.words(references[best]), theirs)))
    kinds = "shifts + substitutions + deletions + insertions"
    return join(
        [
            _formula(segment.result(scorer)),
            equation("edits", kinds, " + ".join(map(str, [shifts, *counts])), str(edits)),
            lines(rows),
            legend(
                ("shifted", _SHIFTED),
                ("substituted", _SUBSTITUTED),
                ("deleted", _DELETED),
                ("inserted", _INSERTED),
            ),
            segment.why_shown(best, "TER counts the edits to the one that needs the fewest"),
        ]
    )


def _formula(result: Result) -> Html:
    edits, length = result.sums["edits"], result.sums["reference_length"]
    if not length:
        return note(f"With no reference words, TER is {result.score:g}: 1 if there is any word to delete.")
    words = "mean reference length" if result.statistics.reference_range[1] > 1 else "reference words"
    return equation(
        "TER", f"edits / {words}", f"{edits:,.0f} / {round(float(length), 2):,.10g}", f"{result.score:.4f}"
    )


VIEW = View(_segment, _formula)

"""Every metric's view, by the metric's name. A single demo imports only its own."""

from collections.abc import Callable, Mapping
from typing import Any

from refscore.report.explain.bleu import explain_bleu
from refscore.report.explain.cider_d import explain_cider
from refscore.report.explain.comet import explain_comet
from refscore.report.explain.markup import Html
from refscore.report.explain.meteor import explain_meteor
from refscore.report.explain.rouge import explain_rouge
from refscore.report.explain.segment import Segment
from refscore.report.explain.spice import explain_spice

VIEWS: Mapping[str, Callable[[Any, Segment], Html]] = {
    "bleu": explain_bleu,
    "rouge": explain_rouge,
    "meteor": explain_meteor,
    "cider_d": explain_cider,
    "spice": explain_spice,
    "comet": explain_comet,
}

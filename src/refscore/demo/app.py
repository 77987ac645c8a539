"""All six demos on one page."""

from refscore.demo.bleu import BLEU
from refscore.demo.cider_d import CIDER_D
from refscore.demo.comet import COMET
from refscore.demo.meteor import METEOR
from refscore.demo.rouge import ROUGE
from refscore.demo.spice import SPICE

DEMOS = (BLEU, ROUGE, METEOR, CIDER_D, SPICE, COMET)


def serve(host: str = "127.0.0.1", port: int | None = None) -> None:
    """Serve the demos, a tab for each, until the process is interrupted. Models load on first use."""
    from refscore.demo.page import launch

    launch(DEMOS, host=host, port=port)

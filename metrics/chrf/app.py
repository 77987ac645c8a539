"""The chrF demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.chrf.explain import VIEW
from refscore.scorers.chrf.scorer import ChrfScorer

DEMO = Demo(
    ChrfScorer,
    VIEW,
    summary="How many runs of one to six characters a translation shares with its reference.",
    scale="from 0 to 1",
    variants={"sacrebleu": "chrF, as WMT reports it", "++": "chrF++, which adds words and word pairs"},
    examples={
        "Deutsch": Form(
            "Der Stadtrat öffnet die alte Brücke im Frühjahr wieder für Radfahrer.",
            "Im Frühling wird die alte Brücke für Radfahrende wieder geöffnet.",
        ),
        "中文": Form("市议会决定明年春天重新开放老桥。", "市议会决定于明年春季重新开放这座老桥。"),
        "chrF++": Form(
            "The council reopened the old bridges.",
            "The old bridge was reopened by the council.\nThe council opened the old bridge again.",
            variant="++",
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/chrf")

"""The TER demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.ter.explain import VIEW
from refscore.scorers.ter.scorer import TerScorer

DEMO = Demo(
    TerScorer,
    VIEW,
    summary="How many edits turn a translation into its reference, per reference word.",
    scale="from 0 upwards",
    variants={"sacrebleu": "Tercom's search, as sacreBLEU has it"},
    examples={
        "English": Form(
            "Next spring the council will open the very old bridge to cyclists",
            "The council will reopen the old bridge next spring to cyclists and walkers",
        ),
        "中文": Form("我们星期一早上从北京出发。", "星期一早上我们从上海出发。"),
        "Two references": Form(
            "On Monday we leave early", "We depart on Monday morning\nWe leave early on Monday"
        ),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/ter")

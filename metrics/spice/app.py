"""The SPICE demo. Run this file to serve it."""

from refscore.demo.definition import Demo
from refscore.demo.form import Form
from refscore.metrics.spice.explain import VIEW
from refscore.scorers.spice.scorer import SpiceScorer

DEMO = Demo(
    SpiceScorer,
    VIEW,
    summary="Compares the objects, attributes and relations in a caption and its references.",
    scale="from 0 to 1",
    variants={
        "coco": "as captioning papers report it. Its parser repeats the Java scorer's mistakes:"
        " “A man rides a horse” has the object “ride”",
        "paper": "the rules as the paper describes them, on Stanza's parse",
        "soft": "also credits tuples of similar meaning",
    },
    loads={"coco": "its parser", "paper": "a parser", "soft": "a text encoder"},
    on_request=True,
    host_options=("parser", "model", "model_dir", "device"),
    encoder_variants={"soft": ("encoder",)},
    # Visitors' captions are not kept on the server's disk.
    default_options={"cache": False, "progress_bar": False},
    examples={
        "English": Form(
            "A young boy flies a red kite on a sunny beach.",
            "A young boy flies a red kite.\nA boy in a blue coat stands on a sandy beach.",
        ),
        "Swapped roles": Form("A black dog chases a white cat.", "A black cat chases a white dog."),
        "한국어": Form(
            "갈색 개가 잔디밭에서 빨간 공을 쫓고 있다.",
            "잔디밭에서 갈색 개 두 마리가 공을 쫓습니다.\n빨간색 공을 가지고 노는 강아지",
        ),
        "日本語": Form(
            "茶色い犬が芝生で赤いボールを追いかけている。",
            "芝生の上で二匹の茶色の犬がボールを追いかけます。\n赤いボールで遊ぶ犬",
        ),
        "中文": Form("一只棕色的狗在草地上追红色的球。", "两只棕色的狗在草地上追球。\n一只狗在玩红色的球。"),
    },
)

if __name__ == "__main__":
    from refscore.demo.page import launch

    launch([DEMO], "metrics/spice")

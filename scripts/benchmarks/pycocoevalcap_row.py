"""pycocoevalcap's steps before SPICE, on the captions. Run as a program, it prints their scores and times."""

import json
import time

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from benchmarks.harness import Workload, workload


def annotations(data: Workload) -> tuple[dict[int, list[dict[str, str]]], ...]:
    groups = (data.references, ([prediction] for prediction in data.predictions))
    return tuple(
        {i: [{"caption": text} for text in texts] for i, texts in enumerate(side)} for side in groups
    )


def main() -> None:
    data = workload("captions")
    start = time.perf_counter()
    gts, res = map(PTBTokenizer().tokenize, annotations(data))
    meteor = Meteor().compute_score(gts, res)[0]
    after_meteor = time.perf_counter()
    bleu = Bleu(4).compute_score(gts, res, verbose=0)[0][3]
    scores = [bleu, meteor, *(scorer.compute_score(gts, res)[0] for scorer in (Rouge(), Cider()))]
    print(json.dumps({"scores": scores, "meteor": after_meteor - start, "all": time.perf_counter() - start}))


if __name__ == "__main__":
    main()

"""A usual script for pycocoevalcap. test_script.py runs it before and after a change of import."""

import json

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.eval import COCOEvalCap
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
from pycocotools.coco import COCO


def show(value):
    """Spell out a result with its types, so that they are compared too."""
    kind = type(value).__name__
    if isinstance(value, float):
        return f"{kind}({value:.9f})"
    items = value.values() if isinstance(value, dict) else value
    return f"{kind}({', '.join(map(show, items))})"


coco = COCO("annotations.json")
results = coco.loadRes("results.json")
evaluation = COCOEvalCap(coco, results)
evaluation.params["image_id"] = sorted(results.getImgIds(), reverse=True)
evaluation.evaluate()

for metric, score in evaluation.eval.items():
    print("corpus", metric, show(score))
for image in evaluation.evalImgs:
    for metric in list(image)[1:]:
        print("image", image["image_id"], metric, show(evaluation.imgToEval[image["image_id"]][metric]))

print(PTBTokenizer().tokenize(results.imgToAnns))

with open("untokenized.json", encoding="utf-8") as file:
    gts, res = json.load(file)
for scorer in (Bleu(4), Meteor(), Rouge(), Cider()):
    score, scores = scorer.compute_score(gts, res)
    print(scorer.method(), show(score))
    print(show(scores).replace(", ", ",\n"))

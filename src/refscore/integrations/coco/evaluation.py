"""pycocoevalcap's `COCOEvalCap`: every metric on a results file."""

from collections.abc import Iterable
from typing import Any

from refscore._runtime.errors import InputError, InputTypeError, warn
from refscore.integrations.coco.captions import CaptionScorer, rows_of, some_ids
from refscore.integrations.coco.cider import Cider
from refscore.integrations.coco.scorers import SPICE_VARIABLE, Bleu, Meteor, Rouge, Spice
from refscore.integrations.coco.tokenizer import Annotations, captions_by_image, tokenized
from refscore.text.batch import Batch
from refscore.text.tokenizers.ptb.tokenizer import PtbTokenizer


class COCOEvalCap(CaptionScorer):
    """Scores the results in `cocoRes` against the annotations in `coco`, both pycocotools `COCO` objects.

    `spice` is a `Spice` with the options to use, or False to leave SPICE out.
    """

    def __init__(self, coco: Any, cocoRes: Any, *, spice: Spice | bool = True) -> None:
        if not isinstance(spice, Spice | bool):
            raise InputTypeError(
                f'spice must be False or a Spice, such as Spice(parser="spacy"), not {spice!r}.'
            )
        self.coco = coco
        self.cocoRes = cocoRes
        #: "image_id" lists the images to score.
        self.params: dict[str, Any] = {"image_id": coco.getImgIds()}
        #: The corpus scores, by name.
        self.eval: dict[str, Any] = {}
        #: Each image's scores, by its id.
        self.imgToEval: dict[Any, dict[str, Any]] = {}
        #: The values of `imgToEval`, as a list.
        self.evalImgs: list[dict[str, Any]] = []
        self._spice = spice

    def evaluate(self) -> None:
        """Print the scores, and fill `eval`, `imgToEval` and `evalImgs`.

        If SPICE cannot run, this warns with the reason and leaves its keys out.
        """
        images = list(dict.fromkeys(self.params["image_id"]))
        gts, res = _annotations(self.coco, images, "references"), _annotations(self.cocoRes, images, "result")
        print("tokenization...")
        raw = captions_by_image(gts), captions_by_image(res)
        rows = rows_of(*map(tokenized, raw))
        self._inspect(rows_of(*raw), PtbTokenizer(), images)

        print("setting up scorers...")
        spice = Spice() if self._spice is True else self._spice
        # If SPICE fails now, its figures from an earlier call must not pass for these images'.
        for scores in (self.eval, *self.imgToEval.values()):
            scores.pop("SPICE", None)

        print("computing Bleu score...")
        for n, bleu in enumerate(zip(*Bleu(4)._score_rows(rows), strict=True), 1):
            self._record(f"Bleu_{n}", images, *bleu)
        for name, scorer in (("METEOR", Meteor()), ("ROUGE_L", Rouge()), ("CIDEr", Cider())):
            print(f"computing {scorer.method()} score...")
            self._record(name, images, *scorer._score_rows(rows))
        # With Stanza or spaCy SPICE can take minutes, and whoever interrupts it keeps the other scores.
        self.setEvalImgs()
        if spice and spice._scorer:
            self._add_spice(spice, images, rows)

    def setEval(self, score: Any, method: str) -> None:
        """Store a corpus score."""
        self.eval[method] = score

    def setImgToEvalImgs(self, scores: Iterable[Any], imgIds: Iterable[Any], method: str) -> None:
        """Store one score for each image."""
        for image, score in zip(imgIds, scores, strict=True):
            self.imgToEval.setdefault(image, {"image_id": image})[method] = score

    def setEvalImgs(self) -> None:
        """Bring `evalImgs` up to date."""
        self.evalImgs = list(self.imgToEval.values())

    def _add_spice(self, spice: Spice, images: list[Any], rows: Batch) -> None:
        print("computing SPICE score...")
        try:
            score, scores = spice._score_rows(rows)
        except Exception as error:  # The parsers' libraries raise errors of every kind.
            # Printed too, because training scripts often silence warnings.
            print("SPICE: not computed")
            warn(
                f"SPICE was not computed, so the results have no 'SPICE' key. {type(error).__name__}: {error}"
                f"\nSet {SPICE_VARIABLE}=builtin to need no model, or {SPICE_VARIABLE}=off to skip SPICE."
            )
        else:
            self._record("SPICE", images, score, scores)

    def _record(self, name: str, images: list[Any], score: Any, scores: Iterable[Any]) -> None:
        self.setEval(score, name)
        self.setImgToEvalImgs(scores, images, name)
        print(f"{name}: {score:0.3f}")


def _annotations(coco: Any, images: list[Any], kind: str) -> Annotations:
    found = {image: coco.imgToAnns.get(image) for image in images}
    if missing := [image for image, annotations in found.items() if not annotations]:
        raise InputError(
            f"Found no {kind} for image {some_ids(missing)}. To score only the images that have a result,"
            " set params['image_id'] = cocoRes.getImgIds()."
        )
    return found

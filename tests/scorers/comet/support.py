"""What the tests of loading share."""

from refscore import CometScorer
from tests import tiny_comet

ROWS = {"predictions": ["the cat", "a dog"], "references": ["a cat", "dogs"], "sources": ["Katze", "Hund"]}


def scores(model, **options):
    return CometScorer(model=model, **options).score(**ROWS).scores


def edited(folder, edit, kind="regression", **save_options):
    """Build a model and let `edit` change what its checkpoint holds."""
    import torch

    path = tiny_comet.build(folder, kind) / "checkpoints" / "model.ckpt"
    checkpoint = torch.load(path)
    edit(checkpoint)
    torch.save(checkpoint, path, **save_options)
    return folder

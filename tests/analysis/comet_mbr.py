"""Run the `comet-mbr` command, in the environment that has unbabel-comet.

    python -m tests.analysis.comet_mbr ENCODER SAMPLES

It builds the folder "model", reads sources.txt and candidates.txt, and writes best.txt and utilities.json.
"""

import json
import sys
from pathlib import Path

from comet.cli import mbr
from comet.models import CometModel

from tests.scorers.comet.second_environment import build


def main(encoder, samples):
    build("model", "regression_metric", {"pretrained_model": encoder, "hidden_sizes": [16, 8]})
    decode = mbr.mbr_decoding

    def record(*arguments):
        utilities = decode(*arguments)
        Path("utilities.json").write_text(json.dumps(utilities.tolist()))
        return utilities

    mbr.mbr_decoding = record
    # The command always moves to a GPU and to half precision.
    CometModel.cuda = CometModel.half = lambda self: self
    files = "-s sources.txt -t candidates.txt -o best.txt --model model/checkpoints/model.ckpt"
    sys.argv = ["comet-mbr", *files.split(), "--num_samples", samples]
    mbr.mbr_command()


if __name__ == "__main__":
    main(*sys.argv[1:])

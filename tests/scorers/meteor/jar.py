"""The Meteor 1.5 jar that pycocoevalcap ships, run live."""

import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest

from refscore.scorers.meteor.counts import COUNTS
from refscore.scorers.meteor.pairs import STAGES
from tests.support import require_java


def official_folder():
    """Return the folder with the jar and the English table."""
    return Path(pytest.importorskip("pycocoevalcap.meteor.meteor").__file__).parent


def run_class(name, *arguments, lines=()):
    """Run one of the jar's programs, and return the lines that it prints."""
    require_java()
    jar = official_folder() / "meteor-1.5.jar"
    quick_start = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    command = ["java", "-Xmx2G", "-Dfile.encoding=UTF-8", *quick_start, "-cp", jar, name, *arguments]
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return done.stdout.decode().split("\n")[:-1]


def jar_statistics(predictions, references, *flags):
    """Return the 23 statistics of each row."""
    requests = [
        " ".join(" ||| ".join(["SCORE", *group, prediction]).splitlines())
        for prediction, group in zip(predictions, references, strict=True)
    ]
    answers = run_class("Meteor", "-", "-", "-stdio", *flags, lines=requests)
    return np.array([answer.split() for answer in answers], float)


def jar_scores(statistics, *flags):
    """Return the segment scores and the corpus score that the jar makes of statistics."""
    request = " ||| ".join(["EVAL", *(" ".join(map(str, row)) for row in statistics.tolist())])
    *segments, corpus = map(float, run_class("Meteor", "-", "-", "-stdio", *flags, lines=[request]))
    return segments, corpus


def jar_tokens(texts, folder, *flags):
    """Return each text's tokens, as the jar prints them above its alignments."""
    (folder / "texts").write_bytes("".join(f"{text}\n" for text in texts).encode())
    (folder / "other").write_text("x\n" * len(texts))
    options = ["-m", "exact", "-w", "1.0", "-writeAlignments", "-f", folder / "out"]
    run_class("Meteor", folder / "texts", folder / "other", *options, *flags)
    lines = (folder / "out-align.out").read_bytes().decode().split("\n")
    texts = [lines[at + 1] for at, line in enumerate(lines) if line.startswith("Alignment\t")]
    return [text.split(" ") if text else [] for text in texts]


def our_statistics(result):
    """Lay out our statistics as the jar does, which gives its four slots to the stages in use, in order."""
    used = result.signature.partition("stages:")[2].partition("|")[0].split(",")
    slots = used + [stage for stage in STAGES if stage not in used]
    names = [
        *COUNTS[:4],
        *(name for stage in slots for name in COUNTS if f"_{stage}_" in name),
        *COUNTS[20:23],
    ]
    return np.array([result.statistics.columns[name] for name in names]).T


def write_table(path, entries):
    """Write (phrase, paraphrase) pairs in Meteor's format, and return the path."""
    text = "".join(f"0.5\n{phrase}\n{paraphrase}\n" for phrase, paraphrase in entries)
    path.write_bytes(gzip.compress(text.encode(), mtime=0))
    return path

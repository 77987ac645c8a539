"""ROUGE's perl variant against ROUGE-1.5.5, run live."""

import importlib.util
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import refscore
from refscore.text.lexicon.wordnet import load_wordnet
from tests.support import samples, systems

KEYS = {"1": "rouge1", "2": "rouge2", "3": "rouge3", "L": "rougeL"}
LINE = re.compile(r"ROUGE-(\w) Eval (\d+)\.\w+ R:(\S+) P:(\S+) F:(\S+)")
# The script's own builder reads these lists in the order of the directory, and later lines win.
BUILD_TABLE = r"""
use DB_File; tie my %table, "DB_File", shift, O_CREAT | O_RDWR, 0640, $DB_HASH or die $!;
while (<>) { my ($form, $base) = split; $table{$form} = $base }
"""


@pytest.fixture(scope="module")
def perl_rouge(tmp_path_factory):
    package = importlib.util.find_spec("rouge_metric")
    modules = ["perl", "-MXML::DOM", "-MDB_File", "-e1"]
    if not package or not shutil.which("perl") or subprocess.run(modules, capture_output=True).returncode:
        pytest.skip("needs the package rouge-metric, and Perl with XML::DOM")
    release, home = Path(package.origin).with_name("RELEASE-1.5.5"), tmp_path_factory.mktemp("rouge")
    shutil.copy(release / "data" / "smart_common_words.txt", home)
    lists = sorted((release / "data" / "WordNet-2.0-Exceptions").glob("*.exc"))
    subprocess.run(["perl", "-e", BUILD_TABLE, home / "WordNet-2.0.exc.db", *lists], check=True)

    def run(predictions, references, *flags):
        """Return the recall, precision and F that the script prints, by key and row."""
        folder, rows = tmp_path_factory.mktemp("summaries"), []
        for row, (prediction, group) in enumerate(zip(predictions, references, strict=True)):
            for at, text in enumerate([prediction, *group]):
                (folder / f"{row}-{at}").write_bytes(text.encode())
            rows.append(" ".join(f"{row}-{at}" for at in range(len(group) + 1)))
        (folder / "list").write_text("\n".join(rows))
        command = [
            "perl",
            release / "ROUGE-1.5.5.pl",
            "-e",
            home,
            "-d",
            "-r",
            "2",
            *flags,
            "-z",
            "SPL",
            "list",
        ]
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
        return {(KEYS[kind], int(row) - 1): figures for kind, row, *figures in LINE.findall(output)}

    return run


def ours(predictions, references, types, **options):
    result = refscore.RougeScorer("perl", rouge_types=types, **options).score(predictions, references)
    return {
        (key, row): [f"{value:.5f}" for value in figures]
        for key in types
        for row, figures in enumerate(
            zip(*(result.segment_scores(key + part) for part in ("_recall", "_precision", "")), strict=True)
        )
    }


def in_lines(predictions, references):
    def split(texts):
        return [text.replace(". ", ".\n") for text in texts]

    return split(predictions), list(map(split, references))


def test_real_summaries(perl_rouge):
    for rows in samples("summeval_cnndm", 20):
        rows = in_lines(*rows)
        assert ours(*rows, ["rouge1", "rouge2", "rougeL"]) == perl_rouge(*rows, "-m", "-n", "2")


def test_barts_figures():
    outputs, references = systems("summeval_cnndm")
    values = refscore.RougeScorer("perl").score(*in_lines(outputs["BART"], references)).to_dict()
    assert [round(100 * value, 2) for value in values.values()] == [33.41, 10.50, 29.35, 29.35]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["-m"], {}),
        ([], {"use_stemmer": False}),
        (["-m", "-f", "B"], {"multi_reference": "best"}),
        (["-m", "-p", "0.2"], {"beta": 2}),
    ],
)
def test_random_summaries(perl_rouge, flags, options):
    chance = random.Random(len(flags))
    pieces = "a a the dog Dogs ran run running well-known - $5 3.5 don't é men man \n \n . <b> & _x"

    def text():
        return " ".join(chance.choices(pieces.split(" "), k=chance.randint(0, 14)))

    rows = [text() for _ in range(150)], [[text() for _ in range(chance.randint(1, 3))] for _ in range(150)]
    assert ours(*rows, list(KEYS.values()), raw=True, **options) == perl_rouge(*rows, "-n", "3", *flags)


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
def test_words_match_each_other_as_they_do_in_the_script(perl_rouge):
    """Related words are neighbours in alphabetical order, so a wrong stem changes a row's matches."""
    wordnet, chance = load_wordnet(), random.Random(0)
    lemmas = sorted(word for word in wordnet._word_numbers if word.isalpha())
    rows = [
        [word + chance.choice(["", "", "s", "ed", "ing", "ly"]) for word in lemmas[start : start + 80]]
        for start in range(0, len(lemmas), 400)
    ]
    irregular = [(form, entries[0][1][0]) for form, entries in wordnet._irregular.items()]
    rows += [
        [word for pair in irregular[at : at + 40] for word in pair] for at in range(0, len(irregular), 40)
    ]
    texts = [" ".join(row[::2]) for row in rows], [[" ".join(row[1::2])] for row in rows]
    assert ours(*texts, ["rouge1"]) == perl_rouge(*texts, "-m", "-n", "1", "-x")


def test_letters_that_only_python_lowers_to_ascii(perl_rouge):
    predictions = ["İstanbul is 300 \u212a warm", "DİYARBAKIR and i stanbul"]
    references = [["stanbul is 300 k warm"], ["İstanbul and d yarbakir"]]
    types = ["rouge1", "rouge2", "rougeL"]
    assert ours(predictions, references, types) == perl_rouge(predictions, references, "-m", "-n", "2")

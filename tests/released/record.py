"""Records what the docs and cards of a release promise, as the fixtures of this folder.

Run it from the repository's root on a checkout of the release, never on the code under test:

    PYTHONPATH=RELEASE/src python -m tests.released.record

Members, keywords, options and flags are recorded only if that checkout's pages show them.
"""

import contextlib
import functools
import importlib
import inspect
import io
import json
import os
import re
import shutil
import tempfile
import warnings
from pathlib import Path

import refscore
from refscore.cli.app import run
from tests.support import ROOT, read_jsonl

HERE = Path(__file__).parent
MODULES = ["refscore", "refscore.distributed"]
#: pycocoevalcap's classes, which scripts import from `refscore.coco` and which tests of their own compare.
COCO = ["Bleu", "COCOEvalCap", "Cider", "Meteor", "PTBTokenizer", "Rouge", "Spice", "install"]
#: Users get these from other calls, and never construct them.
RETURNED = [
    "refscore:IdfTable",
    "refscore:Result",
    "refscore:Statistics",
    "read_corpus",
    "compare",
    "correlate",
]
#: Members whose names the pages use only for something else, such as an option.
LOOK_ALIKES = {"columns", "details", "options", "name", "keys", "calc_score", "parts", "tokenizer"}
#: Arguments of `compare` and `correlate`. Their results keep these as attributes, which no page shows.
KEPT_ARGUMENTS = {
    "compare": [
        "baseline",
        "confidence",
        "predictions",
        "references",
        "resamples",
        "seed",
        "sources",
        "test",
    ],
    "correlate": ["confidence", "ratings", "resamples", "seed", "systems", "threshold"],
}
#: Stands for a default that is no plain value. What it does is promised, and not how it is written.
ANY_DEFAULT = "any"
COMMANDS = ["score", "compare", "correlate", "idf", "mbr", "info", "download", "demo"]

_FORMATS = ["", "--percent", "--json", *(f"--format {name}" for name in ("csv", "markdown", "latex"))]
_TABLES = "-o out.txt -o out.json -o out.csv -o out.md -o out.tex"
COMMAND_LINES = [
    *(f"score systems.jsonl -m bleu rouge cider_d {flags}" for flags in _FORMATS),
    *(f"compare systems.jsonl -m bleu rouge --resamples 50 {flags}" for flags in _FORMATS),
    *(f"correlate systems.jsonl -m bleu meteor --resamples 20 {flags}" for flags in _FORMATS),
    "score captions.jsonl",
    "score -m bleu,rouge,meteor,cider captions.jsonl --json --details",
    "score captions.jsonl --suite coco -m bleu rouge cider_d",
    "score captions.jsonl --suite coco -m bleu rouge cider_d --json --details",
    "score captions.jsonl -m cider_d --variant paper",
    "score -p large.txt -r ref.txt -m bleu --variant sacrebleu --tokenizer intl --option lowercase=true",
    "score large.txt small.txt --references=ref.txt --metrics=bleu rouge --option rouge.use_stemmer=yes",
    "score 한국어.txt small.txt -r ref.txt -m bleu --lang de",
    f"score systems.jsonl -m bleu {_TABLES} --segments out.jsonl",
    "score captions.jsonl -m rouge --segments out.csv",
    f"compare systems.jsonl -m bleu --resamples 50 {_TABLES} --segments out.tsv",
    "compare large.txt small.txt -r ref.txt -m bleu --baseline small.txt --test randomization --seed 3",
    "compare systems.jsonl --suite coco -m bleu --test sacrebleu-bootstrap --confidence 0.9 --resamples 50",
    "correlate systems.jsonl -m rouge --resamples 0 --threshold 2 --human-column human",
    "idf captions.jsonl -o table.idf",
    "idf ref.txt large.txt --output table.idf --variant paper",
    "score missing.jsonl",
    "score captions.jsonl -m blue",
    "score captions.jsonl --no-such-flag",
    "compare systems.jsonl --resamples many",
    "--version",
]


def find(path):
    module, name = path.split(":")
    return getattr(importlib.import_module(module), name)


def parameters(function):
    """Return the name, kind and default of each parameter."""
    found = inspect.signature(function).parameters.values()
    return [
        [each.name, each.kind.name, None if each.default is each.empty else written(each.default)]
        for each in found
    ]


def written(default):
    return repr(default) if isinstance(default, str | int | float | None) else ANY_DEFAULT


def describe(value):
    """Return a function's parameters, or those of a class's public members, which are None for data."""
    if not inspect.isclass(value):
        return {"": parameters(value)} if callable(value) else {}
    ours = [each for each in value.__mro__ if each.__module__.startswith("refscore")]
    names = {name for each in ours for name in [*vars(each), *vars(each).get("__annotations__", ())]}
    members = {name: getattr(value, name, None) for name in sorted(names) if not name.startswith("_")}
    found = {name: parameters(each) if is_method(each) else None for name, each in members.items()}
    return found if issubclass(value, Exception) else {"": parameters(value), **found}


def is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


@functools.cache
def code_in_pages():
    """Return the examples and the quoted names of the README, docs and cards of the imported checkout."""
    root = Path(refscore.__file__).parents[2]
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("metrics/*/README.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    return "\n".join(re.findall(r"```.*?```|`[^`\n]*`", text, re.DOTALL))


def is_shown(word, after=r"(?<![\w-])"):
    return re.search(rf"{after}{re.escape(word)}(?![\w-])", code_in_pages()) is not None


def documented(name, members):
    """Return the members that the pages show, less the keyword-only arguments that they do not show."""

    def is_promised(parameter, kind, _):
        return kind != "KEYWORD_ONLY" or is_shown(parameter) or is_shown("--" + parameter.replace("_", "-"))

    hidden = {*LOOK_ALIKES, *KEPT_ARGUMENTS.get(name, ())}
    return {
        member: found and [each for each in found if is_promised(*each)]
        for member, found in members.items()
        if (is_shown(member, after="[.`]") and member not in hidden if member else name not in RETURNED)
    }


def options(scorer, wanted):
    """Return the defaults of a scorer class's options, and its variants, the default first."""
    defaults = {name: repr(value) for name, value in vars(scorer().options).items() if wanted(name)}
    return {"options": defaults, "variants": list(scorer.variants)}


@functools.cache
def results():
    """Return what the functions return, by a name for each call."""
    corpus = refscore.read_corpus(ROOT / "examples" / "systems.jsonl")
    predictions, references = corpus.systems["large"], corpus.references
    variants = {
        "Bleu": ["paper", "sacrebleu", "hf", "coco"],
        "Rouge": ["unicode", "google", "coco"],
        "Meteor": ["nltk", "paper"],
        "CiderD": ["coco", "paper"],
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = {
            f"{name} {variant}": getattr(refscore, f"{name}Scorer")(variant).score(
                predictions[:3], references[:3]
            )
            for name in variants
            for variant in variants[name]
        }
        found["compare"] = refscore.compare(corpus.systems, references, "bleu", resamples=20)
        found["correlate"] = refscore.correlate([0.1, 0.4, 0.3, 0.9], [1, 2, 3, 4], resamples=20)
    return {"read_corpus": corpus, **found}


def as_dicts(result):
    if isinstance(result, refscore.Result):
        return [result.to_dict(), result.to_dict(details=True)]
    return result.to_dict() if hasattr(result, "to_dict") else None


def outcome(line):
    """Run a command line in the current folder. Return its status, its output, and the files it wrote."""
    for name in ("captions.jsonl", "systems.jsonl"):
        shutil.copy(ROOT / "examples" / name, name)
    rows = read_jsonl(Path("systems.jsonl"))
    columns = {name: [row["predictions"][name] for row in rows] for name in ("large", "small")}
    columns |= {"ref": [row["references"][0] for row in rows], "한국어": columns["large"]}
    for name, texts in columns.items():
        Path(f"{name}.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        status = run(line.split())
    written = {path.name: path.read_bytes().decode() for path in sorted(Path().glob("out.*"))}
    texts = {"stdout": out.getvalue(), **written}
    return {"status": status, **{name: unversioned(text).split("\n") for name, text in texts.items()}}


def unversioned(text):
    """Return the text with a word in place of refscore's version, wherever that follows its name."""
    return re.sub(r"(?<=refscore[: ])\d+(\.\d+)+([.+]?[a-z]\w*)*", "VERSION", text)


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run([command, "--help"]) == 0
    without_examples = re.sub(r"refscore .*", "", out.getvalue())
    return sorted(set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", without_examples)))


def save(name, content):
    """Write JSON with a line for each entry, so that a change shows in a diff."""
    entries = (
        f"{json.dumps(key, ensure_ascii=False)}: {json.dumps(content[key], ensure_ascii=False)}"
        for key in content
    )
    (HERE / f"{name}.json").write_text(unversioned("{\n" + ",\n".join(entries) + "\n}\n"), encoding="utf-8")


def main():
    os.environ["COLUMNS"] = "110"
    paths = [f"{module}:{name}" for module in MODULES for name in importlib.import_module(module).__all__]
    values = {path: find(path) for path in [*paths, *(f"refscore.coco:{name}" for name in COCO)]}
    values |= {name: type(results()[name]) for name in ("read_corpus", "compare", "correlate")}
    save("names", {name: documented(name, describe(value)) for name, value in values.items()})
    scorers = [name for name in refscore.__all__ if name.endswith("Scorer")]
    save("options", {name: options(getattr(refscore, name), is_shown) for name in scorers})
    save("results", {name: as_dicts(result) for name, result in results().items() if as_dicts(result)})
    outputs = {}
    for line in COMMAND_LINES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            outputs[line.strip()] = outcome(line)
    os.chdir(ROOT)
    save("outputs", outputs)
    os.environ["COLUMNS"] = "200"
    save("flags", {command: list(filter(is_shown, flags(command))) for command in COMMANDS})


if __name__ == "__main__":
    main()

"""The ways to run a kernel give the same scores: the wheel's objects, Numba and plain Python."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscore._runtime.native.kernel import Kernel
from refscore.core.overlap import count_matches
from refscore.text.batch import Batch
from refscore.text.tokenizers.mteval import ChineseTokenizer, InternationalTokenizer, Tokenizer13a
from tests.support import ROOT
from tests.text.test_interning import PIECES

SCORE = """
import json, pathlib, sys, refscore
from refscore._runtime.native import kernel, prebuilt
kernel.Kernel.plain_steps, prebuilt.FOLDER = 0, pathlib.Path(sys.argv[1])
rows = [json.loads(line) for line in open("examples/captions.jsonl", encoding="utf-8")]
columns = [row["prediction"] for row in rows], [row["references"] for row in rows]
scores = {name: getattr(refscore, name + "Scorer")().score(*columns).score for name in sys.argv[2:]}
print(json.dumps([scores, sorted({"numba", "scipy", "pyarrow", "torch", "evaluate"} & set(sys.modules))]))
"""
METRICS = ["Bleu", "Chrf", "Ter", "Rouge", "Meteor", "CiderD", "Spice"]

# LLVM can emit code for any processor. The trial, which would run it, is left out.
BUILD_ON_NEOVERSE_V1 = """
import sys, llvmlite.binding as llvm
llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
llvm.get_process_triple = llvm.targets.get_default_triple = lambda: "aarch64-unknown-linux-gnu"
llvm.get_host_cpu_name = lambda: "neoverse-v1"
llvm.get_host_cpu_features = lambda: llvm.FeatureMap.fromkeys(["neon", "fp-armv8", "lse", "sve"], True)
sys.path.append("scripts")
from build_kernels import compile_object
from refscore.text.tokenizers.mteval import _may_join_lines
print(int.from_bytes(compile_object(_may_join_lines)[18:20], "little"))
"""


def run(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def test_scores_are_equal_through_objects_and_numba(tmp_path):
    objects, empty = tmp_path / "objects", tmp_path / "empty"
    run("scripts/build_kernels.py", objects)
    scores, imported = run("-c", SCORE, objects, *METRICS, NUMBA_BOUNDSCHECK="0")
    assert imported == []
    assert all(scores.values())
    jitted, imported = run("-c", SCORE, empty, *METRICS)
    assert "numba" in imported
    assert jitted == scores

    # Damaged objects count as missing, and with an empty cache the kernels must be compiled.
    shutil.copytree(objects, empty, copy_function=lambda _, target: shutil.copy(__file__, target))
    cache = tmp_path / "cache"
    disabled, _ = run("-c", SCORE, empty, "Bleu", NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR=str(cache))
    assert disabled["Bleu"] == scores["Bleu"]
    assert list(cache.glob("refscore/kernels/*"))


def test_objects_can_be_built_on_an_arm_server_with_sve():
    assert run("-c", BUILD_ON_NEOVERSE_V1) == 183  # ELF's number for AArch64.


def test_kernels_can_be_found_with_only_what_the_wheel_is_built_with():
    code = """
import json, sys
sys.path.append("scripts")
from build_kernels import find_kernels
before = set(sys.modules)
assert len(list(find_kernels())) > 20
imported = {name.partition(".")[0] for name in set(sys.modules) - before}
print(json.dumps(list(imported - sys.stdlib_module_names)))
"""
    assert set(run("-c", code)) <= {"refscore", "numpy", "regex"}


words = st.sampled_from([*PIECES, "a-word-of-more-than-sixteen-bytes", "a-word-of-more-than-sixteen-bits"])
texts = st.one_of(
    st.lists(words, max_size=30).map("".join),
    st.lists(st.sampled_from("abc"), max_size=6).map(lambda pattern: " ".join(pattern * 25)),
)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=3),
    st.sampled_from([Tokenizer13a(), InternationalTokenizer(), ChineseTokenizer()]),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_plain_python_gives_exactly_what_the_kernels_give(rows, tokenizer, pooled):
    def results():
        batch = Batch.check(*map(list, zip(*rows, strict=True)))
        tokens = batch.tokens(tokenizer)
        matches = count_matches(batch, tokens, 4, pooled=pooled)
        return tokens.ids.tolist(), tokens.offsets.tolist(), tokens.vocabulary, matches.tolist()

    quickest = Kernel.quickest

    def plain(kernel, _):
        fresh = Kernel(kernel.function)
        fresh.plain_steps, fresh._prebuilt = 1, None
        function = quickest(fresh, 0)
        assert function is not fresh
        return function

    compiled = results()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "quickest", plain)
        assert results() == compiled

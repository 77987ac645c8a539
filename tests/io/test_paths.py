"""Files' names without their folders."""

import pytest

from refscore.io.paths import short_names, without_folders


def test_a_name_has_only_the_folders_that_tell_it_apart():
    paths = ["/home/kim/big/out/hyp.txt", "/data/small/out/hyp.txt", "/data/ref.txt", "/data/./ref.txt"]
    assert list(short_names(paths).values()) == ["big/out/hyp.txt", "small/out/hyp.txt", "ref.txt", "ref.txt"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("comet|model:/home/kim/tuned|nrefs:1", "comet|model:tuned|nrefs:1"),
        ("idf='~/runs/train.idf'", "idf='train.idf'"),
        ("See C:\\Users\\kim\\ref.txt, line 2.", "See ref.txt, line 2."),
        ("model:Unbabel/wmt22-comet-da", None),
        ("Removed </s></s> and/or 3 / 4. See https://example.org/a/b.", None),
    ],
)
def test_paths_lose_their_folders_and_other_slashes_stay(message, expected):
    assert without_folders(message) == (expected or message)

"""Files in torch's old format, turned into zip archives."""

from collections import OrderedDict

import pytest

from refscore.neural.torch_files import convert, is_old_format

torch = pytest.importorskip("torch")

DTYPES = (
    "float64",
    "float32",
    "float16",
    "bfloat16",
    "complex64",
    "int64",
    "int32",
    "int16",
    "uint8",
    "bool",
)


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
@pytest.mark.parametrize("protocol", [2, 3])
def test_every_kind_of_tensor_and_value_survives(tmp_path, protocol):
    base = torch.arange(24.0).reshape(4, 6)
    # Enough of them that the pickle's memo needs its long form.
    tensors = OrderedDict(
        (f"{dtype}-{size}", (torch.arange(size) % 3).to(getattr(torch, dtype)))
        for dtype in DTYPES
        for size in range(8)
    )
    tensors.update(
        base=base, view=base[1:, ::2].T, scalar=torch.tensor(2.5), weight=torch.nn.Parameter(base + 1)
    )
    values = {"storage": ("storage", None, "고양이\n", 2**70, [None, None]), "none": None}
    torch.save(
        {"tensors": tensors, "values": values},
        tmp_path / "old",
        pickle_protocol=protocol,
        _use_new_zipfile_serialization=False,
    )

    convert(tmp_path / "old", tmp_path / "new")
    assert (is_old_format(tmp_path / "old"), is_old_format(tmp_path / "new")) == (True, False)
    loaded = torch.load(tmp_path / "new", weights_only=True)
    assert loaded["values"] == values
    torch.testing.assert_close(loaded["tensors"], tensors, rtol=0, atol=0)


def test_a_file_cut_anywhere_is_refused(tmp_path):
    torch.save(
        {"a": torch.ones(3), "b": torch.ones(2)}, tmp_path / "old", _use_new_zipfile_serialization=False
    )
    whole = (tmp_path / "old").read_bytes()
    for size in range(len(whole)):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(ValueError, match="cut cannot be read"):
            convert(tmp_path / "cut", tmp_path / "new")

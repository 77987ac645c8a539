# A second environment with the `unbabel` extra: unbabel-comet's pins exclude the current Hugging Face stack.
# The COMET tests build checkpoints there, take unbabel-comet's scores of them, and run our module there too.
# It has transformers 4, so the official bert-score runs there as well.

export REFSCORE_UNBABEL_PYTHON="$TOOLS/unbabel/bin/python"

if [ ! -x "$REFSCORE_UNBABEL_PYTHON" ]; then
    "$PYTHON" -m uv venv --quiet --python "$PYTHON" "$TOOLS/unbabel"
fi

# The main environment's torch release, so that the two differ only in what unbabel-comet pins.
torch_version="$("$PYTHON" -c 'from importlib.metadata import version; print(version("torch").split("+")[0])')"
"$PYTHON" -m pip --python "$REFSCORE_UNBABEL_PYTHON" install --quiet --no-deps --no-compile "torch==$torch_version"
"$PYTHON" -m uv pip install --quiet --python "$REFSCORE_UNBABEL_PYTHON" --editable ".[unbabel]"
"$PYTHON" -m uv pip install --quiet --python "$REFSCORE_UNBABEL_PYTHON" bert-score==0.3.13

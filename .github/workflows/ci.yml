name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The usual build of torch brings CUDA, which would fill the runner's disk.
  UV_TORCH_BACKEND: cpu

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian, whose Chromium and Java packages .ci/run installs.
    container: python:3.11-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Give both environments torch's CPU build, which .ci/run then keeps
        run: |
          pip install uv
          for folder in .venv .tools/unbabel; do
            uv venv --seed "$folder"
            uv pip install --python "$folder/bin/python" "$(grep -o 'torch==[0-9.]*' .ci/run)"
          done
      - name: Install, lint and test
        # The real data belongs to other people and is not in the repository, so its tests skip here.
        run: |
          git config --global --add safe.directory "$PWD"
          bash .ci/run --without-real-data

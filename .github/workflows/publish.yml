# Uploads the Spaces to the Hugging Face Hub. Set the repository variable HF_ORG and the secret HF_TOKEN,
# and the variable HF_PRIVATE to "true" for private Spaces. Without HF_ORG, nothing runs.
name: Publish the Spaces

on:
  release:
    types: [released]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The usual build of torch brings CUDA, which would fill the runner's disk.
  UV_TORCH_BACKEND: cpu

concurrency: publish

jobs:
  publish:
    if: vars.HF_ORG != ''
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # The pages of static Spaces have examples that the scorers work out.
      - run: pip install uv && uv pip install --system ".[publish,comet]"
      - run: python scripts/publish.py --org "$HF_ORG" --source-url "$SOURCE_URL" $PRIVATE
        env:
          HF_ORG: ${{ vars.HF_ORG }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          PRIVATE: ${{ vars.HF_PRIVATE == 'true' && '--private' || '' }}
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}

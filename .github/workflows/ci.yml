name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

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
      - name: Install, lint and test
        # The real data belongs to other people and is not in the repository, so its tests skip here.
        run: |
          git config --global --add safe.directory "$PWD"
          bash .ci/run --without-real-data

# What a new user gets this week, the newest torch included, and the lowest versions that are declared.
name: Fresh install

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  # The usual build of torch brings CUDA, which would fill the runner's disk.
  UV_TORCH_BACKEND: cpu

jobs:
  install:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.13", versions: newest, source: wheel }
          - { os: ubuntu-latest, python: "3.11", versions: newest, source: git }
          - { os: ubuntu-latest, python: "3.10", versions: lowest, source: wheel }
          - { os: ubuntu-24.04-arm, python: "3.12", versions: newest, source: wheel }
          - { os: windows-latest, python: "3.12", versions: newest, source: wheel }
          - { os: macos-latest, python: "3.12", versions: newest, source: wheel }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv tomli
      - run: python scripts/check_install.py ${{ matrix.versions }} --source ${{ matrix.source }}

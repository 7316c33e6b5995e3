name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: Linux, all checks
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  # The tests pin the bench signature, so each system must search exactly the same tree.
  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.13" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: windows-latest, python: "3.11" }
          - { os: macos-latest, python: "3.13" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[dev]"
      - run: plumbline bench
        env:
          PLUMBLINE_CACHE: ${{ runner.temp }}/unused
      - name: The installed engine compiled nothing
        run: test ! -e "$RUNNER_TEMP/unused"
        shell: bash
      - run: python -m pytest -n auto

  # The compiler depends on numba's internals. This job shows whether the pin can be widened.
  newest-numba:
    name: Linux, newest numba
    runs-on: ubuntu-latest
    timeout-minutes: 30
    continue-on-error: true
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install ".[dev]"
      - run: python -m pip install --upgrade --pre numba llvmlite
      - run: python -m pytest -n auto tests/engine

name: Release

# A tag such as v1.5 makes a draft release that holds the downloads. A manual run only builds them.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  download:
    name: Download for ${{ matrix.system }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # A download needs a system at least as new as the one that built it.
        include:
          - { os: windows-latest, system: windows-x86_64 }
          - { os: macos-15, system: macos-arm64 }
          - { os: ubuntu-latest, system: linux-x86_64, container: "python:3.11-bookworm" }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install ".[download]" pytest hypothesis
      - run: python -P -m plumbline.bundle dist/plumbline
      - run: python -m pytest tests/plumbline/test_download.py
        env:
          PLUMBLINE_DOWNLOAD: dist/plumbline
      - if: runner.os == 'Windows'
        run: python -m zipfile -c plumbline-${{ matrix.system }}.zip dist/plumbline
      - if: runner.os != 'Windows'
        run: tar -czf plumbline-${{ matrix.system }}.tar.gz -C dist plumbline
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          path: plumbline-${{ matrix.system }}.*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: download
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" plumbline-* --draft --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

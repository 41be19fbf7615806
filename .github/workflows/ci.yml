name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Format, licences, tests, lints and docs
        run: .ci/run

  packages:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: Swatinem/rust-cache@v2
      - run: scripts/deb
      - run: apt-get install -y ./target/dist/*.deb && scripts/try slowshutter
      # In a new folder, since Cargo would verify against earlier packages of the same version that it has cached.
      - run: cargo package --workspace --exclude slowshutter-tests --locked --target-dir "$(mktemp -d)"
      - if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
        run: scripts/archive
      - uses: actions/upload-artifact@v4
        with:
          name: dist-Linux
          path: target/dist/

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: brew install --quiet pkgconf ffmpeg
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
      - run: cargo check --workspace --all-targets --locked
      - if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
        run: scripts/archive
      - uses: actions/upload-artifact@v4
        with:
          name: dist-macOS
          path: target/dist/
          if-no-files-found: ignore

  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v5
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          update: true
          pacboy: clang:p ffmpeg:p pkgconf:p rust:p
      - run: cargo test --locked
      - run: cargo check --workspace --all-targets --locked
      - if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
        run: scripts/archive
      - uses: actions/upload-artifact@v4
        with:
          name: dist-Windows
          path: target/dist/
          if-no-files-found: ignore

  # On fresh machines, where a library that an archive lacks cannot be found elsewhere.
  try-archives:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    needs: [packages, macos, windows]
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist-${{ runner.os }}
      - if: runner.os == 'Windows'
        run: 7z x slowshutter-*.zip
      - if: runner.os != 'Windows'
        run: tar -xzf slowshutter-*.tar.gz
      - run: scripts/try "$(echo slowshutter-*/)slowshutter"

  release:
    if: github.ref_type == 'tag'
    needs: [linux, try-archives]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
      - run: sha256sum slowshutter* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes slowshutter* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

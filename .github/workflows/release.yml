# Builds the library for every platform and packs the addon. A tag such as v0.1.0 also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, since a library needs the glibc that it was built with.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04, native: true }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm, native: true }
          - { target: x86_64-pc-windows-msvc, runner: windows-latest, native: true }
          - { target: aarch64-pc-windows-msvc, runner: windows-latest, native: false }
          - { target: x86_64-apple-darwin, runner: macos-latest, native: false }
          - { target: aarch64-apple-darwin, runner: macos-latest, native: true }
          - { target: x86_64-linux-android, runner: ubuntu-latest, native: false }
          - { target: aarch64-linux-android, runner: ubuntu-latest, native: false }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
      - run: rustup default stable
      - name: Link with the Android NDK
        if: endsWith(matrix.target, '-android')
        run: |
          linker="$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin/${TARGET}21-clang"
          echo "CARGO_TARGET_$(echo "$TARGET" | tr 'a-z-' 'A-Z_')_LINKER=$linker" >> "$GITHUB_ENV"
      - name: Test the engine
        if: matrix.native
        run: cargo test --locked --package impetus-scenes
      - run: cargo xtask build --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: addons/impetus/bin
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          path: addons/impetus/bin
          merge-multiple: true
      - run: cargo xtask package --no-build
      - uses: actions/upload-artifact@v4
        with:
          name: impetus
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        # There is no such file if the tag and the version in Cargo.toml differ.
        run: gh release create "$GITHUB_REF_NAME" "dist/impetus-${GITHUB_REF_NAME#v}.zip" --draft --generate-notes

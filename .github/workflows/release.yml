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
          # A library needs the glibc that it was built with. This image has 2.28, as Godot's own builds do.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-latest, image: "almalinux:8", native: true }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, image: "almalinux:8", native: true }
          - { target: x86_64-pc-windows-msvc, runner: windows-latest, native: true }
          - { target: aarch64-pc-windows-msvc, runner: windows-latest, native: false }
          - { target: x86_64-apple-darwin, runner: macos-latest, native: false }
          - { target: aarch64-apple-darwin, runner: macos-latest, native: true }
          - { target: x86_64-linux-android, runner: ubuntu-latest, native: false }
          - { target: aarch64-linux-android, runner: ubuntu-latest, native: false }
          - { target: aarch64-apple-ios, runner: macos-latest, native: false }
          - { target: wasm32-unknown-emscripten, runner: ubuntu-latest, web: true }
          - { target: wasm32-unknown-emscripten-threads, runner: ubuntu-latest, web: true }
          # Each is built on its own kind of machine, so it needs no further standard library.
          - { target: x86_64-unknown-linux-gnu-double, runner: ubuntu-latest, image: "almalinux:8", double: true }
          - { target: x86_64-pc-windows-msvc-double, runner: windows-latest, double: true }
          - { target: aarch64-apple-darwin-double, runner: macos-latest, double: true }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    env:
      TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v4
      - if: matrix.image
        run: dnf install --assumeyes gcc
      - if: ${{ !matrix.web }}
        uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ !matrix.double && matrix.target || '' }}
      # The web needs unstable flags, so its compilers are those that `cargo xtask port` tests.
      - if: matrix.web
        uses: dtolnay/rust-toolchain@1.94.0
        with:
          components: rust-src
      - if: matrix.web
        uses: mymindstorm/setup-emsdk@v14
        with:
          version: 4.0.9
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

  checks:
    needs: library
    strategy:
      fail-fast: false
      matrix:
        godot: ["4.4", "4.5", "4.6", "4.7"]
        host:
          - { runner: ubuntu-latest, archive: linux.x86_64.zip, program: "Godot_*" }
          - { runner: ubuntu-24.04-arm, archive: linux.arm64.zip, program: "Godot_*" }
          - { runner: windows-latest, archive: win64.exe.zip, program: "Godot_*_console.exe" }
          - { runner: macos-latest, archive: macos.universal.zip, program: Godot.app/Contents/MacOS/Godot }
    runs-on: ${{ matrix.host.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          path: addons/impetus/bin
          merge-multiple: true
      - name: Run the checks in the official Godot
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ matrix.godot }}-stable
          # The API tests collect errors with Logger, which came with 4.5.
          SKIP: ${{ matrix.godot == '4.4' && 'api' || 'api/dispatch' }}
        run: |
          gh release download "$TAG" --repo godotengine/godot --pattern "Godot_v${TAG}_${{ matrix.host.archive }}" --output godot.zip
          unzip -q godot.zip -d "$RUNNER_TEMP/godot"
          GODOT=$(ls "$RUNNER_TEMP"/godot/${{ matrix.host.program }}) cargo xtask checks --no-build --skip "$SKIP"

  package:
    needs: checks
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

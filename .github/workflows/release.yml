# Builds the server and the client's packages. A tag such as v1.2.3 also drafts a release that holds them.
# Nothing is published to a registry: docs/releasing.md says how to do that.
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

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  native:
    strategy:
      matrix:
        include:
          # What is built runs on the runner's glibc or a later one, so these are the oldest on offer.
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: win-x64, runner: windows-2022, target: x86_64-pc-windows-msvc }
          - { platform: osx-x64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: osx-arm64, runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -F "version = \"${GITHUB_REF_NAME#v}\"" <(grep '^version' Cargo.toml)
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      # One at a time, so that the library gets none of the server's features.
      - run: cargo build --locked --profile dist --target "$TARGET" --package tickwright --bin tickwright
      # Without its rlib, it is optimised across crates.
      - run: cargo rustc --locked --profile dist --target "$TARGET" --package tickwright-ffi --crate-type cdylib,staticlib
      - run: .github/archive "target/$TARGET/dist" "$PLATFORM" dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.platform }}
          path: dist

  csharp:
    needs: native
    # For lipo: Unity takes one library for both kinds of Mac.
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: "8.0"
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
          path: archives
      - name: Lay the shared libraries out by platform
        run: |
          for archive in archives/tickwright-c-*; do tar -xf "$archive" -C archives; done
          mkdir -p runtimes/{linux-x64,linux-arm64,win-x64,osx}/native
          cp archives/tickwright-c-linux-x64/lib/*.so runtimes/linux-x64/native
          cp archives/tickwright-c-linux-arm64/lib/*.so runtimes/linux-arm64/native
          cp archives/tickwright-c-win-x64/lib/*.dll runtimes/win-x64/native
          lipo -create archives/tickwright-c-osx-*/lib/*.dylib -output runtimes/osx/native/libtickwright_ffi.dylib
          codesign --force --sign - runtimes/osx/native/libtickwright_ffi.dylib
      - run: client/dotnet/pack runtimes dist
        env:
          # Or tar adds a ._ file for each one that has extended attributes.
          COPYFILE_DISABLE: "1"
      - uses: actions/upload-artifact@v4
        with:
          name: release-csharp
          path: dist

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: client/js/build
      - run: mkdir dist && npm pack ./client/js --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-npm
          path: dist

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag tickwright .
      - name: Check that it starts, and stops cleanly
        run: |
          docker run --detach --name server --publish 127.0.0.1:7777:7777 tickwright
          curl --fail --retry 30 --retry-all-errors --retry-delay 1 http://127.0.0.1:7777/readyz
          docker stop server
          test "$(docker wait server)" = 0

  draft:
    if: github.ref_type == 'tag'
    needs: [native, csharp, npm, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
          path: dist
      - run: sha256sum -- * >../SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag dist/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

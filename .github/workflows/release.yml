# On a version tag: builds the programs for each system and the npm package, and drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # A repository variable: the hosted gateway that `slopdeck install` offers. It may be unset.
  SLOPDECK_DEFAULT_GATEWAY: ${{ vars.SLOPDECK_DEFAULT_GATEWAY }}
  RUSTUP_TOOLCHAIN: 1.96.0

defaults:
  run:
    shell: bash

jobs:
  programs:
    strategy:
      matrix:
        # `system` is Node's platform and architecture, by which bin/slopdeck.mjs picks a program.
        # A program needs a glibc as new as the one that it was linked against. The container keeps that at 2.35,
        # whichever Ubuntu the runner has.
        include:
          - { system: linux-x64, runner: ubuntu-24.04, container: "ubuntu:22.04" }
          - { system: linux-arm64, runner: ubuntu-24.04-arm, container: "ubuntu:22.04" }
          - { system: darwin-arm64, runner: macos-15 }
          - { system: darwin-x64, runner: macos-15-intel }
          - { system: win32-x64, runner: windows-2022, exe: .exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      SYSTEM: ${{ matrix.system }}
      EXE: ${{ matrix.exe }}
    steps:
      - if: matrix.container
        name: Give the container a compiler, the libraries and rustup
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends build-essential ca-certificates curl git \
            libasound2-dev libxkbcommon-dev pkg-config
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: npm ci
      - name: Build the programs and the keypad plugin
        run: npm run build -- --ship cli keypad voice desktop
      - name: Check that the tag, the package and the command agree on the version
        run: |
          version=$(node -p "require('./package.json').version")
          test "$("target/ship/slopdeck$EXE" --version)" = "slopdeck $version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"
      - if: runner.os == 'Windows'
        name: Check that no program needs the Visual C++ runtime, which a fresh Windows lacks
        run: |
          if grep --files-with-matches --ignore-case 'vcruntime140\.dll' target/ship/slopdeck*.exe; then exit 1; fi
      - name: Make the archive
        run: |
          mkdir -p release "archive/slopdeck-$SYSTEM" "bin-for-npm/$SYSTEM"
          cp target/ship/slopdeck{,-relay,-keypad,-voice,-desktop}"$EXE" LICENSE "archive/slopdeck-$SYSTEM"
          cp target/ship/slopdeck{,-relay}"$EXE" "bin-for-npm/$SYSTEM"
          cp dist/dev.slopdeck.keypad.streamDeckPlugin "release/slopdeck-$SYSTEM.streamDeckPlugin"
          cd archive
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../release/slopdeck-$SYSTEM.zip" "slopdeck-$SYSTEM"
          else
            tar czf "../release/slopdeck-$SYSTEM.tar.gz" "slopdeck-$SYSTEM"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.system }}
          path: release
      - uses: actions/upload-artifact@v4
        with:
          name: bin-${{ matrix.system }}
          path: bin-for-npm

  package:
    needs: programs
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - uses: actions/download-artifact@v4
        with:
          pattern: bin-*
          path: dist/bin
          merge-multiple: true
      - name: Pack, with every system's command
        # Artifacts lose their modes.
        run: |
          chmod +x dist/bin/*/*
          mkdir release
          npm pack --pack-destination release
      - uses: actions/upload-artifact@v4
        with:
          name: release-npm
          path: release

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum slopdeck-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes slopdeck-* SHA256SUMS

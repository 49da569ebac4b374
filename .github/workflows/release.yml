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
        # An old Ubuntu links against an old glibc, so the programs run on more machines.
        include:
          - { system: linux-x64, runner: ubuntu-22.04 }
          - { system: linux-arm64, runner: ubuntu-22.04-arm }
          - { system: darwin-arm64, runner: macos-15 }
          - { system: darwin-x64, runner: macos-15-intel }
          - { system: win32-x64, runner: windows-2022, exe: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      SYSTEM: ${{ matrix.system }}
      EXE: ${{ matrix.exe }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libasound2-dev libxkbcommon-dev pkg-config
      - run: npm ci
      - name: Build the programs and the keypad plugin
        run: npm run build -- cli keypad voice desktop
      - name: Check that the tag, the package and the command agree on the version
        run: |
          version=$(node -p "require('./package.json').version")
          test "$("target/release/slopdeck$EXE" --version)" = "slopdeck $version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"
      - name: Make the archive
        run: |
          mkdir -p release "archive/slopdeck-$SYSTEM" "bin-for-npm/$SYSTEM"
          cp target/release/slopdeck{,-keypad,-voice,-desktop}"$EXE" LICENSE "archive/slopdeck-$SYSTEM"
          cp "target/release/slopdeck$EXE" "bin-for-npm/$SYSTEM"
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
    runs-on: ubuntu-22.04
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
    runs-on: ubuntu-22.04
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

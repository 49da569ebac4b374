# On every change: the Rust tests and one real approval on macOS and Windows.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.96.0

defaults:
  run:
    shell: bash

jobs:
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: npm test -- rust
      - name: Install the Claude Code that the tests are pinned to
        run: |
          version=$(node --input-type=module -e "console.log((await import('./scripts/lib/test-tools.mjs')).CLAUDE_VERSION)")
          npm install --global "@anthropic-ai/claude-code@$version"
      - name: Have Claude Code obey a deck, through the real hooks and station, against a mock model
        run: |
          cargo build --locked --package slopdeck
          target/debug/slopdeck canary

# Every test that needs no model. The release calls it as its gate.
name: CI
on: [push, pull_request, workflow_call]
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm
      options: --privileged # the agent tests make a network namespace
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: git config --global --add safe.directory "$PWD" && .ci/run
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with: { go-version-file: go.mod }
      - run: go test ./internal/...
      - run: go build -o bin/ ./cmd/nofudge && sh examples/demo "$PWD/bin/nofudge"

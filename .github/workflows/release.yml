# Builds a draft release from a tag, once CI has passed on it. docs/contributing/releasing.md has the steps around it.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  gate:
    uses: ./.github/workflows/ci.yml
  draft:
    needs: gate
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      - uses: actions/setup-go@v7
        with: { go-version-file: go.mod }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: make dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes build/*.tar.gz build/*.zip build/*.deb build/*.tgz build/checksums.txt schemas/*.json

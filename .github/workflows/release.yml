name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: linux/amd64}
          - {runner: ubuntu-24.04-arm, target: linux/arm64}
          - {runner: macos-latest, target: darwin/arm64}
          - {runner: macos-latest, target: darwin/amd64}
          - {runner: ubuntu-24.04, target: windows/amd64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: '1.26' # its newest patch, where go.mod names the oldest
          check-latest: true
          cache: false
      - if: startsWith(matrix.target, 'windows/')
        run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
      - run: scripts/release "$GITHUB_REF_NAME" ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ strategy.job-index }}
          path: dist/audit-*
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum audit-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --prerelease="$PRERELEASE" --generate-notes audit-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}

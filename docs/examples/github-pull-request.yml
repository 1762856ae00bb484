# Fails a pull request for what it introduces or makes worse. For OWNER, write whoever hosts your copy of audit.
name: audit
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment
concurrency: # so that an older run cannot write the comment last
  group: audit-${{ github.ref }}
  cancel-in-progress: true
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/audit@v1.0.0 # a release's tag; any other ref is built from source
        with:
          comment: true

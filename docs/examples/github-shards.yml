# Shares a model's judging among four jobs, and merges their ledgers.
name: sharded audit
on: workflow_dispatch
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/audit@v1.0.0
        with:
          fail-on: never
          args: --llm --shard ${{ matrix.shard }}/4
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # verdicts that were paid for are kept
        with:
          name: shard-${{ matrix.shard }}
          path: .audit/ledger.json
          include-hidden-files: true
  merge:
    needs: judge
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/audit@v1.0.0
        with:
          run: false
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/shards
      - run: audit ledger merge "$RUNNER_TEMP"/shards/*/ledger.json
      - uses: actions/upload-artifact@v7
        with:
          name: ledger
          path: .audit/ledger.json
          include-hidden-files: true
      - run: audit ledger diff --format markdown >> "$GITHUB_STEP_SUMMARY"

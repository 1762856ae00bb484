# Audits everything, shows what changed since the committed ledger, and commits the new one.
# To have a model judge too, add --llm and set OPENAI_API_KEY from a secret.
name: nightly audit
on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: write
  security-events: write
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for churn and the trend
      - uses: OWNER/audit@v1.0.0
        with:
          fail-on: never
          args: --format sarif:audit.sarif --format html:audit.html
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: audit.sarif
      - uses: actions/upload-artifact@v7
        with:
          name: audit-report
          path: audit.html
      - name: What is new or worse
        run: audit ledger diff --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Commit the ledger
        if: ${{ !cancelled() }}
        run: |
          git add .audit/ledger.json
          git diff --cached --quiet && exit
          git -c user.name=audit -c user.email=audit@example.com commit -m 'Update the audit ledger'
          git push

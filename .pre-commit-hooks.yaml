# audit reads the staged tree from git, so it takes no file names, and it must run when files are only deleted.
# docs/install.md has a third way, which installs a release's wheel and compiles nothing.
- id: audit
  name: audit
  description: Report the rot that the staged changes introduce. Builds audit, which needs Go and a C compiler.
  entry: audit --staged --only-actionable
  language: golang
  pass_filenames: false
  always_run: true
- id: audit-system
  name: audit
  description: Report the rot that the staged changes introduce, with the audit that is on PATH.
  entry: audit --staged --only-actionable
  language: system
  pass_filenames: false
  always_run: true

# Fails a merge request for what it introduces or makes worse, and fills its Code Quality widget.
# Set the variable AUDIT_RELEASE to the URL of the folder that holds the files of the release.
audit:
  image: buildpack-deps:bookworm-scm # any with git and curl
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The widget compares with the target branch's report. Add any other branch that you merge into.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0
    AUDIT_PACKAGE: audit-v1.0.0-linux-amd64
  before_script:
    - cd "$(mktemp -d)"
    - curl --fail --location --remote-name-all "$AUDIT_RELEASE/$AUDIT_PACKAGE.tar.gz" "$AUDIT_RELEASE/SHA256SUMS"
    - sha256sum --check --ignore-missing SHA256SUMS
    - tar -xzf "$AUDIT_PACKAGE.tar.gz"
    - export PATH="$PWD/$AUDIT_PACKAGE:$PATH"
    - cd "$CI_PROJECT_DIR"
  script:
    # Both sides report everything, or the widget would show the target's old findings as fixed.
    - audit --no-write --fail-on never --format gitlab:.audit/code-quality.json > /dev/null
    - |
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        audit --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --only-actionable
      fi
  artifacts:
    when: always
    reports:
      codequality: .audit/code-quality.json

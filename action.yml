name: audit
description: Find docs that contradict the code, translations out of step, clones, complex functions and over-split modules.
inputs:
  since:
    description: Report only what changed since the merge base with this ref. It needs a checkout with fetch-depth 0.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  fail-on:
    description: The severity from which a finding fails the step (low, medium, high or never). The default is the workspace's setting.
    default: ''
  args:
    description: Further arguments, split at white space.
    default: ''
  run:
    description: Set to false to put audit on PATH and do no more.
    default: 'true'
  comment:
    description: Set to true to keep one comment on the pull request up to date. It needs the permission to write pull requests.
    default: 'false'
  comment-key:
    description: Any name that tells this audit's comment from those of other audits of the same pull request.
    default: ''
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
runs:
  using: composite
  # Values reach the scripts through the environment, as a branch's name must not become part of one.
  steps:
    - name: Download audit
      id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install" download
    - uses: actions/cache/restore@v5
      id: cache
      if: steps.download.outputs.key != ''
      with:
        path: ${{ runner.temp }}/audit-bin
        key: ${{ steps.download.outputs.key }}
    - name: Build audit
      if: steps.download.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install" build
    # Saved now, since actions/cache saves nothing of a job that findings have failed.
    - uses: actions/cache/save@v5
      if: steps.download.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/audit-bin
        key: ${{ steps.download.outputs.key }}
    - name: Run audit
      id: audit
      if: inputs.run == 'true'
      shell: bash
      env:
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
        COMMENT: ${{ inputs.comment }}
      run: |
        set -f
        formats=(--format github)
        if [ "$COMMENT" = true ]; then
          reports=$(mktemp -d "$RUNNER_TEMP/audit-XXXXXX")
          formats+=(--format "comment:$reports/comment.md" --format "json:$reports/report.json")
        fi
        status=0
        audit "${formats[@]}" ${SINCE:+"--since=$SINCE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} $ARGS || status=$?
        # An audit that did not finish must not replace the comment with an all-clear.
        if [ "$COMMENT" = true ] && [ "$status" -le 1 ]; then
          echo "reports=$reports" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
    - name: Comment on the pull request
      if: ${{ !cancelled() && steps.audit.outputs.reports != '' && github.event.pull_request.number }}
      shell: bash
      env:
        REPORTS: ${{ steps.audit.outputs.reports }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        KEY: ${{ inputs.comment-key }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/comment" "$REPORTS"

name: agentkit
description: Test the tools that AI agents call, and put the score on the pull request.
branding: {icon: check-circle, color: green}

inputs:
  config:
    description: The path of agentkit.yaml.
    default: agentkit.yaml
  args:
    description: More flags for agentkit test, split at white space.
    default: ""
  comment:
    description: Whether to comment on the pull request. The job needs the permission pull-requests write.
    default: "true"
  comment-id:
    description: Tells apart the comments, artifacts and base results of several uses in one repository.
    default: default
  token:
    description: The token for the comment. The tools under test do not see it.
    default: ${{ github.token }}

outputs:
  score:
    description: The score, from 0 to 100.
    value: ${{ steps.test.outputs.score }}
  reports:
    description: The folder that has results.json, junit.xml, report.html, results.sarif, badge.svg and failures/.
    value: ${{ steps.build.outputs.work }}/reports

runs:
  using: composite
  steps:
    - id: go
      shell: bash
      run: command -v go >/dev/null || echo missing=true >>"$GITHUB_OUTPUT"

    - if: steps.go.outputs.missing
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - id: build
      shell: bash
      env:
        ID: ${{ inputs.comment-id }}
      run: |
        name=${ID//[^A-Za-z0-9_]/_}
        work=$RUNNER_TEMP/agentkit-$name
        GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$work/bin/" ./cmd/agentkit
        printf 'name=%s\nwork=%s\n' "$name" "$work" >>"$GITHUB_OUTPUT"
        echo "$work/bin" >>"$GITHUB_PATH"

    # A pull request may read the caches of its base branch, which each push to that branch writes.
    - if: github.base_ref
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.build.outputs.work }}/reports/results.json
        key: agentkit-${{ steps.build.outputs.name }}-${{ github.base_ref }}:${{ github.event.pull_request.base.sha }}
        restore-keys: "agentkit-${{ steps.build.outputs.name }}-${{ github.base_ref }}:"

    - id: test
      shell: bash
      env:
        WORK: ${{ steps.build.outputs.work }}
        CONFIG: ${{ inputs.config }}
        ARGS: ${{ inputs.args }}
        COMMENT: ${{ inputs.comment == 'true' && github.event_name != 'push' }}
        ID: ${{ inputs.comment-id }}
        AGENTKIT_COMMENT_TOKEN: ${{ inputs.token }}
      run: |
        out=$WORK/reports
        read -rd '' -a flags <<<"$ARGS" || true
        if [[ -f $out/results.json ]]; then
          mv "$out/results.json" "$WORK/base.json"
          flags+=(--base "$WORK/base.json")
        fi
        if [[ $COMMENT == true ]]; then flags+=(--comment --comment-id "$ID"); fi
        code=0
        "$WORK/bin/agentkit" test --config "$CONFIG" --json "$out/results.json" --junit "$out/junit.xml" \
          --html "$out/report.html" --sarif "$out/results.sarif" --badge "$out/badge.svg" "${flags[@]}" || code=$?
        failures=$(dirname -- "$CONFIG")/.agentkit/failures
        if [[ -d $failures ]]; then cp -R -- "$failures" "$out/"; fi
        if [[ -f $out/results.json ]]; then sed -n 's/^  "score": \([0-9]*\),$/score=\1/p' "$out/results.json" >>"$GITHUB_OUTPUT"; fi
        echo "code=$code" >>"$GITHUB_OUTPUT"

    - if: github.event_name == 'push' && steps.test.outputs.code != '2'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.build.outputs.work }}/reports/results.json
        key: agentkit-${{ steps.build.outputs.name }}-${{ github.ref_name }}:${{ github.sha }}

    - uses: actions/upload-artifact@v4
      continue-on-error: true # GitHub Enterprise Server may not have it, and the gate matters more
      with:
        name: agentkit-${{ steps.build.outputs.name }}
        path: ${{ steps.build.outputs.work }}/reports
        if-no-files-found: ignore
        overwrite: true

    - shell: bash
      env:
        CODE: ${{ steps.test.outputs.code }}
      run: exit "$CODE"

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
    value: ${{ steps.prepare.outputs.work }}/reports

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      env:
        ID: ${{ inputs.comment-id }}
      run: |
        name=${ID//[^A-Za-z0-9_]/_}
        work=$RUNNER_TEMP/agentkit-$name
        # A ref such as main moves, so the cached build is known by the hash of its source.
        if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
        source=$(cd "$GITHUB_ACTION_PATH" &&
          find . \( -name '.?*' -o -name node_modules -o -name testdata -o -name docs \) -prune -o -type f -exec "${sum[@]}" {} + |
          LC_ALL=C sort | "${sum[@]}")
        printf 'name=%s\nwork=%s\nsource=%s\n' "$name" "$work" "${source%% *}" >>"$GITHUB_OUTPUT"
        command -v go >/dev/null || echo no-go=true >>"$GITHUB_OUTPUT"
        echo "$work/bin" >>"$GITHUB_PATH"

    - id: cached
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.work }}/bin
        key: agentkit.build-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.name }}-${{ steps.prepare.outputs.source }}

    - if: steps.cached.outputs.cache-hit != 'true' && steps.prepare.outputs.no-go
      uses: actions/setup-go@v7
      with:
        go-version: stable
        cache: false

    - id: build
      if: steps.cached.outputs.cache-hit != 'true'
      shell: bash
      env:
        WORK: ${{ steps.prepare.outputs.work }}
      run: GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$WORK/bin/" ./cmd/agentkit

    # Saved now, before any tool under test could change it.
    - if: steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.work }}/bin
        key: ${{ steps.cached.outputs.cache-primary-key }}

    # A pull request may read the caches of its base branch, which each push to that branch writes.
    - if: github.base_ref
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.work }}/reports/results.json
        key: agentkit-${{ steps.prepare.outputs.name }}-${{ github.base_ref }}:${{ github.event.pull_request.base.sha }}
        restore-keys: "agentkit-${{ steps.prepare.outputs.name }}-${{ github.base_ref }}:"

    - id: test
      shell: bash
      env:
        WORK: ${{ steps.prepare.outputs.work }}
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
        "$WORK/bin/agentkit" test --config "$CONFIG" --json "$out/results.json" --junit "$out/junit.xml" \
          --html "$out/report.html" --sarif "$out/results.sarif" --badge "$out/badge.svg" "${flags[@]}" &
        # A cancelled job signals only this shell. agentkit writes what it has found if it gets the signal too.
        pid=$!
        trap 'kill -TERM "$pid"; wait "$pid" || true' INT TERM
        code=0
        wait "$pid" || code=$?
        failures=$(dirname -- "$CONFIG")/.agentkit/failures
        if [[ -d $failures ]]; then cp -R -- "$failures" "$out/"; fi
        if [[ -f $out/results.json ]]; then sed -n 's/^  "score": \([0-9]*\),$/score=\1/p' "$out/results.json" >>"$GITHUB_OUTPUT"; fi
        echo "code=$code" >>"$GITHUB_OUTPUT"

    # Only a run that finished is a base to compare with.
    - if: github.event_name == 'push' && (steps.test.outputs.code == '0' || steps.test.outputs.code == '1')
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.work }}/reports/results.json
        key: agentkit-${{ steps.prepare.outputs.name }}-${{ github.ref_name }}:${{ github.sha }}

    - if: always() && steps.prepare.outputs.work
      uses: actions/upload-artifact@v7
      continue-on-error: true # GitHub Enterprise Server may not have it, and the gate matters more
      with:
        name: agentkit-${{ steps.prepare.outputs.name }}
        path: ${{ steps.prepare.outputs.work }}/reports
        if-no-files-found: ignore
        overwrite: true

    - shell: bash
      env:
        CODE: ${{ steps.test.outputs.code }}
      run: exit "$CODE"

name: Fourfold check
description: Warn where a pull request undoes a reason, and show the decisions and findings that bear on it

inputs:
  range:
    description: The diff to check. By default, that of the pull request.
    default: ""
  store:
    description: The URL of the team's service. Without it or its token, the store is built from git.
    default: ""
  token:
    description: A token for that service. A read-only one is enough.
    default: ""
  fail-on:
    description: Fail if the diff undoes a reason (undone_reason) or touches such a finding (conflict, orphaned_decision, stale_code). Also takes any or none.
    default: none
  comment:
    description: Keep one comment on the pull request up to date (true or false).
    default: "false"
  github-token:
    description: For the comment, which needs the permission to write to pull requests.
    default: ${{ github.token }}

outputs:
  markdown:
    description: The path of the report as Markdown.
    value: ${{ steps.check.outputs.markdown }}
  sarif:
    description: The path of the report as SARIF.
    value: ${{ steps.check.outputs.sarif }}

# Inputs reach the scripts only as variables, so that none can become a command.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      shell: bash
      working-directory: ${{ runner.temp }} # Here, Python imports nothing from the pull request.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/fourfold"
        "$RUNNER_TEMP/fourfold/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: check
      shell: bash
      env:
        RANGE: ${{ inputs.range }}
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        STORE: ${{ inputs.store }}
        FOURFOLD_TOKEN: ${{ inputs.token }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        fourfold="$RUNNER_TEMP/fourfold/bin/fourfold"
        report="$RUNNER_TEMP/fourfold-check"
        range="${RANGE:-${BASE:+$BASE...$HEAD}}"
        # Runs for a fork or for Dependabot get the address, which is a variable, and no secrets.
        if [[ "$STORE" == http*://* && -z "$FOURFOLD_TOKEN" ]]; then
          note="This run has no token for the team's service, so it checks against what git holds."
          echo "::notice title=Fourfold::$note"
          printf '%s\n\n' "$note" >> "$GITHUB_STEP_SUMMARY"
          STORE=""
        fi
        # Always set, so that a pull request's fourfold.toml cannot send the token elsewhere.
        export FOURFOLD_STORE="${STORE:-$RUNNER_TEMP/fourfold.db}" FOURFOLD_LLM=none
        unset FOURFOLD_TRUST
        if [ -z "$STORE" ]; then
          "$fourfold" ingest . > /dev/null
          "$fourfold" sync --no-push
        fi
        status=0
        "$fourfold" check --format markdown --fail-on="$FAIL_ON" -- "$range" > "$report.md" || status=$?
        [ "$status" = 0 ] || [ "$status" = 3 ] || exit "$status"
        "$fourfold" check --format sarif --fail-on="$FAIL_ON" -- "$range" > "$report.sarif" || [ $? = 3 ]
        cat "$report.md" >> "$GITHUB_STEP_SUMMARY"
        printf '%s\n' "markdown=$report.md" "sarif=$report.sarif" "status=$status" >> "$GITHUB_OUTPUT"

    - id: comment
      # Their tokens cannot write, and the summary has the same report.
      if: >-
        inputs.comment == 'true'
        && github.event.pull_request.head.repo.full_name == github.repository
        && github.actor != 'dependabot[bot]'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        NUMBER: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.check.outputs.markdown }}
      run: |
        issues="repos/$GITHUB_REPOSITORY/issues"
        ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- fourfold:check -->"))) | .id'
        earlier="$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)"
        if [ -n "$earlier" ]; then
          gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$REPORT"
        else
          gh api --silent "$issues/$NUMBER/comments" --field "body=@$REPORT"
        fi

    - id: verdict
      if: steps.check.outputs.status == '3'
      shell: bash
      run: |
        echo "::error title=Fourfold::This change undoes a reason or touches an open finding. The job's summary has it."
        exit 1

name: git-adversary
description: Has an independent model attack a pull request, under the policy of its base branch

inputs:
  provider:
    description: NAME[:MODEL]. By default, the first provider whose key is in the environment
    default: ""
  depth:
    description: quick, standard or deep. By default, what the base's config says
    default: ""
  fail-on:
    description: low, medium, high or critical. By default, what the base's config says
    default: ""
  comment:
    description: "true to post the report as a comment, which needs `pull-requests: write`"
    default: "false"
  pull-request:
    description: The pull request's number
    default: ${{ github.event.pull_request.number }}
  token:
    description: The token with which gh reads the pull request and posts the comment
    default: ${{ github.token }}

outputs:
  sarif:
    description: The path of the report as SARIF
    value: ${{ steps.review.outputs.sarif }}
  json:
    description: The path of the report as JSON
    value: ${{ steps.review.outputs.json }}

runs:
  using: composite
  steps:
    - name: Build git-adversary, unless it is on PATH
      shell: bash
      run: |
        if command -v git-adversary; then exit 0; fi
        if ! command -v cargo; then
          echo "::error::Neither git-adversary nor cargo is on PATH. Install one of them in an earlier step."
          exit 1
        fi
        # Not from the workspace, where a pull request could choose the toolchain or configure cargo.
        cd "$GITHUB_ACTION_PATH" || exit
        cargo install --locked --path . --root "$RUNNER_TEMP/git-adversary"
        echo "$RUNNER_TEMP/git-adversary/bin" >>"$GITHUB_PATH"

    - name: Review
      id: review
      shell: bash
      env:
        PROVIDER: ${{ inputs.provider }}
        DEPTH: ${{ inputs.depth }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        NUMBER: ${{ inputs.pull-request }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        if [[ -z $NUMBER ]]; then
          echo "::error::This event has no pull request. Run on pull_request, or set the input pull-request."
          exit 1
        fi
        flags=("--pr=$NUMBER" --format=github)
        if [[ -n $PROVIDER ]]; then flags+=("--provider=$PROVIDER"); fi
        if [[ -n $DEPTH ]]; then flags+=("--depth=$DEPTH"); fi
        if [[ -n $FAIL_ON ]]; then flags+=("--fail-on=$FAIL_ON"); fi
        case $COMMENT in
          true | True | TRUE) flags+=(--post --yes) ;;
          false | False | FALSE | "") ;;
          *) echo "::error::The input comment must be true or false."; exit 1 ;;
        esac

        report=$(mktemp -d "$RUNNER_TEMP/adversary.XXXXXX")/report
        status=0
        git-adversary review "${flags[@]}" --output "$report.md" --output "$report.sarif" --output "$report.json" || status=$?
        if [[ -e $report.md ]]; then
          cat "$report.md" >>"$GITHUB_STEP_SUMMARY"
          printf '%s\n' "sarif=$report.sarif" "json=$report.json" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"

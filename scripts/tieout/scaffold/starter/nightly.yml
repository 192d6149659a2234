# Builds every reconciliation each night. History travels from run to run as the artifact `tieout-history`.
# Whoever can read this repository can download the artifacts, which hold your data: keep it private.
name: tieout

on:
  schedule:
    - cron: "17 3 * * *" # UTC
  workflow_dispatch:
    inputs:
      start_history:
        description: Start a new history if none is found. Tick this for the first run.
        type: boolean
        default: false

# A second run waits, because two at once would each carry on from the same history.
concurrency:
  group: tieout
  cancel-in-progress: false

permissions:
  actions: read
  contents: read

defaults:
  run:
    shell: bash

# Variables that models read with env_var() go here, as the report holds them against the build's.
env:
  WAREHOUSE: warehouse.duckdb # the path in profiles.yml
  DBT_SEND_ANONYMOUS_USAGE_STATS: "false"

jobs:
  reconcile:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Restore the history
        id: restore
        env:
          GH_TOKEN: ${{ github.token }}
          START_HISTORY: ${{ inputs.start_history }}
        run: |
          lost() {
            echo "::error title=History is lost::$1"
            echo "**History is lost, and nothing was checked.** $1" >> "$GITHUB_STEP_SUMMARY"
            exit 1
          }
          # The run that last kept one on this branch. A fork can have a branch of the same name.
          last=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=tieout-history&per_page=100" | python -c '
          import json, os, sys
          kept = [each for each in json.load(sys.stdin)["artifacts"] if not each["expired"]]
          runs = [each["workflow_run"] for each in sorted(kept, key=lambda each: each["created_at"])]
          ours = [run for run in runs if run["head_repository_id"] == run["repository_id"]]
          print(*[run["id"] for run in ours if run["head_branch"] == os.environ["GITHUB_REF_NAME"]][-1:])')
          if [ -z "$last" ]; then
            [ "$START_HISTORY" = true ] || lost "None was found. To start one, run this workflow by hand and tick its box."
            echo "**This run starts a new history.**" >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          kept="$RUNNER_TEMP/restored"
          if ! { gh run download "$last" --repo "$GITHUB_REPOSITORY" --name tieout-history --dir "$kept" &&
            tar -xf "$kept/history.tar" && [ -s "$WAREHOUSE" ]; }; then
            lost "The artifact of run $last gave no $WAREHOUSE. Try again, or delete it to fall back on the one before."
          fi
          echo "number=$(cat "$kept/run_number")" >> "$GITHUB_OUTPUT"

      # tieout is not on PyPI, so never install it by name. `tieout init --upgrade .` renews the copy in vendor/.
      - name: Install
        run: |
          extra=()
          [ ! -f requirements.txt ] || extra=(-r requirements.txt)
          python -m pip install --quiet -c vendor/tieout-constraints.txt vendor/tieout-*.whl "${extra[@]}"
          dbt deps

      # Unless the sources' paths are URLs, add a step here that fetches tonight's exports.

      - name: Build
        id: build
        timeout-minutes: 150 # leaves time to keep the history
        # For a source with url_env, or with a URL as its path:
        # env:
        #   SHOP_DB_URL: ${{ secrets.SHOP_DB_URL }}
        #   SFTP_KEY: ${{ secrets.SFTP_KEY }}
        #   SFTP_KNOWN_HOSTS: ${{ secrets.SFTP_KNOWN_HOSTS }}
        run: dbt build

      - name: Report
        if: always() && steps.restore.outcome == 'success'
        env:
          BUILD: ${{ steps.build.outcome }}
          # Give the repository this secret, the URL of a Slack, Teams or JSON webhook, to get an alert.
          TIEOUT_WEBHOOK_URL: ${{ secrets.TIEOUT_WEBHOOK_URL }}
        run: |
          if [ "$BUILD" != success ]; then
            echo "**The build did not pass ($BUILD).** Its log says why." >> "$GITHUB_STEP_SUMMARY"
          fi
          mkdir -p report
          status=0
          alert=()
          [ -z "$TIEOUT_WEBHOOK_URL" ] || alert=(--notify-env TIEOUT_WEBHOOK_URL)
          # Results from before this job are stale.
          tieout report --max-age 3 --markdown --html report/report.html --xlsx report/report.xlsx "${alert[@]}" \
            >> "$GITHUB_STEP_SUMMARY" || status=$?
          results="${WAREHOUSE%.duckdb}.results.duckdb"
          [ ! -f "$results" ] || cp "$results" report/
          # dbt's tests decide which differences fail the job. Refused, broken or stale results, or a lost alert, always do.
          [ "$status" -le 1 ]

      - name: Keep the report
        if: always() && steps.restore.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: tieout-report
          path: report/
          overwrite: true

      - name: Pack the history
        id: pack
        if: always() && steps.restore.outcome == 'success'
        env:
          LAST: ${{ steps.restore.outputs.number }}
        run: |
          mkdir -p "$RUNNER_TEMP/history"
          tar -cf "$RUNNER_TEMP/history/history.tar" --exclude "$WAREHOUSE.tmp" "$WAREHOUSE"*
          # An old run that is run again keeps its number.
          echo "$((GITHUB_RUN_NUMBER > ${LAST:-0} ? GITHUB_RUN_NUMBER : ${LAST:-0}))" > "$RUNNER_TEMP/history/run_number"

      - name: Keep the history
        if: always() && steps.pack.outcome == 'success'
        uses: actions/upload-artifact@v6
        with:
          name: tieout-history
          path: ${{ runner.temp }}/history/
          if-no-files-found: error
          retention-days: 30
          overwrite: true

      - name: Check that no night is missing
        if: always() && steps.restore.outcome == 'success'
        env:
          LAST: ${{ steps.restore.outputs.number }}
        run: |
          if [ -n "$LAST" ] && [ "$GITHUB_RUN_NUMBER" -gt "$((LAST + 1))" ]; then
            gap="The runs after number $LAST left no history on this branch, so this one carried on from that run's."
            echo "::error title=History has a gap::$gap"
            echo "**History has a gap.** $gap" >> "$GITHUB_STEP_SUMMARY"
            exit 1
          fi

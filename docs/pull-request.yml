# Says on each pull request what it does to the data. Copy it to .github/workflows/.
# profiles.yml needs the targets `base` and `ci`: one DuckDB file, with a schema for each.
name: data changes

on: pull_request

concurrency:
  group: data-changes-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write

defaults:
  run:
    shell: bash

env:
  DBT_SEND_ANONYMOUS_USAGE_STATS: "false"

jobs:
  changes:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # This is the branch merged into its base, so the first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install
        run: pip install -r requirements.txt && dbt deps # which must bring dbt-duckdb and tieout

      # If you can fetch production's warehouse and manifest.json, do that here instead.
      - name: Build the base
        run: |
          git checkout --quiet HEAD^1
          dbt build --target base --exclude-resource-type test --target-path "$RUNNER_TEMP/state"
          git checkout --quiet -

      - name: Build the branch
        run: dbt build --target ci --exclude-resource-type test --select state:modified+ --defer --state "$RUNNER_TEMP/state"

      # Status 1 says that data changes, which is for the reviewer to judge. Status 2 fails the job.
      - name: Compare
        run: |
          status=0
          tieout changes --target ci --state "$RUNNER_TEMP/state" --markdown > "$RUNNER_TEMP/comment.md" || status=$?
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
          ((status < 2))

      # A fork's pull request may not comment. It has the job's summary.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [[ -s $RUNNER_TEMP/comment.md ]] || echo "## tieout: nothing was checked. See the job's log." > "$RUNNER_TEMP/comment.md"
          gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none

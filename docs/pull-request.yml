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

      # The base and the branch each get their own requirements.txt. It must bring dbt-duckdb, and the branch's tieout.
      - name: Install
        run: |
          git checkout --quiet HEAD^1
          python -m venv "$RUNNER_TEMP/base"
          "$RUNNER_TEMP/base/bin/pip" install -r requirements.txt
          git checkout --quiet -
          pip install -r requirements.txt

      # If you can fetch production's warehouse and target folder, do that here instead.
      - name: Build the base
        run: |
          PATH="$RUNNER_TEMP/base/bin:$PATH"
          git checkout --quiet HEAD^1
          dbt deps
          dbt build --target base --exclude-resource-type test --target-path "$RUNNER_TEMP/state"
          git clean -dffxq dbt_packages package-lock.yml
          git checkout --quiet --force -

      # All of it, since dbt's state:modified does not see a changed var.
      - name: Build the branch
        run: |
          dbt deps
          dbt build --target ci --exclude-resource-type test --full-refresh

      # Status 1 says that data changes, which is for the reviewer to judge. Status 2 fails the job.
      - name: Compare
        run: |
          compare() {
            status=0
            tieout changes --target ci --state "$RUNNER_TEMP/state" --markdown > "$RUNNER_TEMP/comment.md" || status=$?
          }
          compare
          if grep -q "incremental run is not checked" "$RUNNER_TEMP/comment.md"; then
            dbt build --target ci --exclude-resource-type test
            compare
          fi
          cat "$RUNNER_TEMP/comment.md" >> "$GITHUB_STEP_SUMMARY"
          ((status < 2))

      # A fork's pull request may not comment. It has the job's summary.
      # All workflows comment as one user, so a marker tells this one's comment from theirs.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          marker="<!-- tieout changes -->"
          [[ -s $RUNNER_TEMP/comment.md ]] || echo "## tieout: nothing was checked. See the job's log." > "$RUNNER_TEMP/comment.md"
          { echo "$marker"; cat "$RUNNER_TEMP/comment.md"; } > "$RUNNER_TEMP/body.md"
          own=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id"
          id=$(gh api "repos/{owner}/{repo}/issues/$NUMBER/comments" --paginate --jq "$own" | tail -n 1)
          if [[ $id ]]; then
            gh api "repos/{owner}/{repo}/issues/comments/$id" --method PATCH --field "body=@$RUNNER_TEMP/body.md" --silent
          else
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/body.md"
          fi

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps

export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: build test test-all test-trino lint bench lock

# The examples differ on purpose, so the status is that of dbt's tests and not the report's.
build: .venv/base.installed
	$(BIN)/dbt build $(ARGS); status=$$?; $(BIN)/tieout report; exit $$status

test: .venv/dev.installed
	$(BIN)/pytest -n 2 --dist loadscope $(ARGS)

# Needs what .ci/run installs. The tests start and stop the servers themselves, on loopback.
test-all: test test-rest

.PHONY: test-rest
test-rest: .venv/dev.installed .venv/engines.installed
	$(BIN)/pytest -m '(servers or slow) and not long_on_trino' -n 2 --dist loadscope $(ARGS)

# All of the tests on Trino, of which test-all runs the quick ones.
test-trino: .venv/dev.installed .venv/engines.installed
	$(BIN)/pytest -m servers -k trino $(ARGS)

# The macros write their SQL from the columns of built models, so sqlfluff comes after a build.
lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/dbt build --quiet --exclude-resource-type test
	$(BIN)/sqlfluff lint --processes 2 models

bench: .venv/bench.installed
	cd scripts && ../$(BIN)/python -m benchmark --folder ../bench $(ARGS)

.venv/base.installed: requirements/base.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) -r $<
	$(PIP) --no-build-isolation --editable .
	touch $@

.venv/%.installed: requirements/%.lock .venv/base.installed
	$(PIP) -r $<
	touch $@

# Needs uv. One resolution covers every lock file, so that they can be installed together.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) --all-extras --group build --group dev --group browser -o requirements/all.tmp
	$(LOCK) -c requirements/all.tmp --group build -o requirements/base.lock
	$(LOCK) -c requirements/all.tmp --group dev -o requirements/dev.lock
	$(LOCK) -c requirements/all.tmp --extra postgres --extra mysql --extra nats --extra s3 --extra sftp --extra delta --group browser --extra dbt-postgres --extra dbt-spark --extra dbt-trino -o requirements/engines.lock
	$(LOCK) -c requirements/all.tmp --extra bench --extra s3 --extra sftp --extra delta -o requirements/bench.lock
	rm requirements/all.tmp

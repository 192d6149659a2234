PYTHON ?= python3
BIN := .venv/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
PYTEST = $(BIN)/pytest --dist loadgroup --no-loadscope-reorder

export DBT_SEND_ANONYMOUS_USAGE_STATS := false
# Hundreds of processes would each compile tieout again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: build test test-all test-rest test-dbt-1.12 test-engines test-engines-if-changed lint bench lock

# The examples differ on purpose, so the status is that of dbt's tests and not the report's.
build: .venv/base.installed
	$(BIN)/dbt build $(ARGS); status=$$?; $(BIN)/tieout report; exit $$status

test: .venv/dev.installed
	$(PYTEST) -n 2 $(ARGS)

# Needs what .ci/run installs. The tests start and stop the servers themselves, on loopback.
test-all: test test-rest test-dbt-1.12

# A third worker has the cores while the others wait for servers.
test-rest: .venv/dev.installed .venv/engines.installed
	$(PYTEST) -n 3 -m '(servers or slow) and not sweep' $(ARGS)

# The other targets run on dbt 1.11. These are the tests that come nearest to dbt's internals; ARGS=tests runs all.
ON_BOTH := tests/macros/test_self_test.py tests/macros/test_shipped.py tests/macros/test_agrees.py \
	tests/macros/test_plugin.py
test-dbt-1.12: .venv/dbt-1.12.installed
	$(PYTEST) -n 2 $(or $(ARGS),$(ON_BOTH))
test-dbt-1.12 .venv/dbt-1.12.installed: BIN := .venv/dbt-1.12/bin

# The long builds on Spark and Trino. A whole run that passes writes down the macros that it began with.
STAMP := .ci/engines.sha256
ENGINE_HASHES := find macros/engines -name '*.sql' | LC_ALL=C sort | xargs sha256sum
test-engines: .venv/dev.installed .venv/engines.installed
	hashes=$$($(ENGINE_HASHES)) && $(PYTEST) -n 2 -m sweep $(ARGS) \
		$(if $(ARGS)$(PYTEST_ADDOPTS),,&& echo "$$hashes" > $(STAMP) && echo "Commit $(STAMP).")

test-engines-if-changed:
	$(ENGINE_HASHES) | diff $(STAMP) - || $(MAKE) test-engines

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

.venv/dbt-1.12.installed: requirements/dbt-1.12.lock pyproject.toml
	$(PYTHON) -m venv .venv/dbt-1.12
	$(PIP) -r $<
	$(PIP) --no-build-isolation --editable .
	touch $@

.venv/%.installed: requirements/%.lock .venv/base.installed
	$(PIP) -r $<
	touch $@

# Needs uv. One resolution covers every lock file but the last, so that they can be installed together.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) --all-extras --group build --group dev --group browser --group frames --group dbt-1.11 -o requirements/all.tmp
	$(LOCK) -c requirements/all.tmp --group build -o requirements/base.lock
	$(LOCK) -c requirements/all.tmp --group dev -o requirements/dev.lock
	$(LOCK) -c requirements/all.tmp --extra postgres --extra mysql --extra nats --extra s3 --extra sftp --extra delta --group browser --group frames --extra dbt-postgres --extra dbt-spark --extra dbt-trino -o requirements/engines.lock
	$(LOCK) -c requirements/all.tmp --extra bench --extra s3 --extra sftp --extra delta -o requirements/bench.lock
	$(LOCK) --group build --group dbt-1.12 -o requirements/dbt-1.12.lock
	rm requirements/all.tmp

# Each target sets up what it needs in .venv.
PYTHON ?= python3
PYTEST_OPTIONS ?= -n 2 --dist loadgroup
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --disable-pip-version-check

.PHONY: demo quick test test-all test-newest test-lowest lint reference

demo: .venv/installed
	$(BIN)/graphval demo

# The short tests that need no server.
quick: .venv/installed-for-tests
	$(BIN)/python -m pytest -m 'not server and not thorough and not slow' $(PYTEST_OPTIONS)

test: .venv/installed-for-tests
	$(BIN)/python -m pytest -m 'not slow' $(PYTEST_OPTIONS)

# Also the few tests that CI leaves out for their time.
test-all: .venv/installed-for-tests
	$(BIN)/python -m pytest $(PYTEST_OPTIONS)

# The same tests, on the newest Neo4j release in place of 5.26.
test-newest: .venv/installed-for-tests
	$(BIN)/python -m pytest --newest-neo4j $(PYTEST_OPTIONS)

# The tests, on the lowest version of each dependency that pyproject.toml allows. Those have wheels for Python 3.11.
test-lowest: .venv/lowest/installed
	.venv/lowest/bin/python -m pytest $(PYTEST_OPTIONS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# Rewrites docs/appendix/reference.md from the code.
reference: .venv/installed
	$(BIN)/python docs/reference.py

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit("graphval needs Python 3.11 or later: set PYTHON." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[test]'
	touch .venv/installed $@

.venv/lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	sed -nE '/^dependencies/,/^test/ s/.*"([a-z0-9-]+)>=([0-9.]+).*/\1==\2/p' pyproject.toml > $(@D)/constraints.txt
	$(@D)/bin/python -m pip install --disable-pip-version-check -c $(@D)/constraints.txt --editable '.[test]'
	touch $@

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test lint

run: .venv/ready
	$(BIN)/behave features/

test: .venv/ready-to-test tools
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[claude]'
	touch $@

.venv/ready-to-test: .venv/ready
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The other agent CLIs and the JavaScript test runners. Without npm, the tests that need them are skipped.
.PHONY: tools
tools: $(if $(shell command -v npm),tests/tools/node_modules/.package-lock.json)

tests/tools/node_modules/.package-lock.json: tests/tools/package.json
	npm install --prefix tests/tools --no-package-lock --no-audit --no-fund
	touch $@

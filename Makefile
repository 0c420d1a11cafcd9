PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NODE_TOOLS := tests/node/node_modules/.package-lock.json

.PHONY: demo test lint docs bench

demo: $(INSTALLED)
	$(BIN)/reread demo

test: $(INSTALLED) $(if $(shell command -v npm),$(NODE_TOOLS))
	$(BIN)/pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: $(INSTALLED)
	$(BIN)/python -m benchmarks --manual

bench: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks speed

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[corpus,dev,parquet,serve,train]"
	touch $@

$(NODE_TOOLS): tests/node/package-lock.json
	npm ci --silent --prefix tests/node

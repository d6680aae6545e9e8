PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.installed
	$(BIN)/autograder demo

test: .venv/.installed
	$(BIN)/python -m pytest --quiet --numprocesses 3 --dist loadfile --nbval-lax --nbval-current-env

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.installed
	$(BIN)/python -m tests.benchmark $(BENCH)

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "This needs Python 3.15 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[cluster,test]'
	touch $@

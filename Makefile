PYTHON ?= python3
PORT ?= 8000

.PHONY: run test lint

run: .venv/.run
	.venv/bin/flask serve --port $(PORT)

test: .venv/.test
	.venv/bin/pytest --numprocesses auto

lint: .venv/.lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable '.[$*]'
	touch $@ .venv/.run

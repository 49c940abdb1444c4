# Each target makes .venv and installs what it needs, with nothing but python3.

PYTHON ?= python3
QUESTION ?= How many messages does hot memory keep?
SOURCES ?= docs
export QUESTION

BIN := .venv/bin

.PHONY: run test lint

run: .venv/.installed
	@echo "Q: $$QUESTION"
	@$(BIN)/lmm-agent ask "$$QUESTION" $(SOURCES)

test: .venv/.installed-dev
	$(BIN)/python -m pytest -q

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A .venv that another tool made may have no pip.
define install
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip >/dev/null
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '$(1)'
endef

.venv/.installed: pyproject.toml
	$(call install,.)
	@touch $@

.venv/.installed-dev: pyproject.toml
	$(call install,.[dev])
	@touch $@ .venv/.installed

# Each target makes .venv and installs what it needs, with nothing but python3.

PYTHON ?= python3
QUESTION ?= How many messages does hot memory keep?
SOURCES ?= docs
MODEL ?= HuggingFaceTB/SmolLM2-135M-Instruct
MODEL_VENV ?= .venv/model
LOWEST_VENV ?= .venv/lowest
EXTRAS := bedrock cluster icp keys mcp net otel pandas plot server sql
export QUESTION MODEL

BIN := .venv/bin

.PHONY: run test test-lowest test-model lint

run: .venv/.installed
	@echo "Q: $$QUESTION"
	@$(BIN)/lmm-agent ask "$$QUESTION" $(SOURCES)

test: .venv/.installed-dev
	$(BIN)/python -m pytest -q -rfEs -n 2 --dist loadfile

# The same tests, with each dependency at the oldest version that pyproject.toml allows.
test-lowest: $(LOWEST_VENV)/.installed
	$(LOWEST_VENV)/bin/python -m pytest -q -rfEs -n 2 --dist loadfile \
		-W ignore::DeprecationWarning -W ignore::PendingDeprecationWarning

# Downloads torch and a small model, so it has its own environment and is no part of `test`.
test-model: $(MODEL_VENV)/.installed
	$(MODEL_VENV)/bin/hf download --quiet $(MODEL) --include '*.json' --include '*.jinja' \
		--include '*.safetensors' --include '*.txt'
	HF_HUB_OFFLINE=1 $(MODEL_VENV)/bin/python -m pytest -q tests/providers/models/real_model.py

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

$(LOWEST_VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST_VENV)
	$(LOWEST_VENV)/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST_VENV)/bin/uv pip compile --quiet --resolution lowest-direct --no-deps \
		--python $(LOWEST_VENV) $(EXTRAS:%=--extra %) pyproject.toml -o $(LOWEST_VENV)/lowest.txt
	$(LOWEST_VENV)/bin/uv pip install --quiet --python $(LOWEST_VENV) \
		--constraint $(LOWEST_VENV)/lowest.txt --editable '.[dev]'
	@touch $@

$(MODEL_VENV)/.installed:
	@test -x $(MODEL_VENV)/bin/python || $(PYTHON) -m venv $(MODEL_VENV)
	$(MODEL_VENV)/bin/python -m pip install --quiet --disable-pip-version-check \
		--editable '.[native]' 'transformers[serving]' requests hypothesis pytest
	@touch $@

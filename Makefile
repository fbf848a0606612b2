PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint

# Open the dashboard. A workspace without results gets the demo first.
run: $(VENV)/installed
	@$(BIN)/eigenregions results scores >/dev/null 2>&1 || $(BIN)/eigenregions demo
	$(BIN)/eigenregions serve $(SERVE)

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest $(TESTS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	touch $@ $(VENV)/installed

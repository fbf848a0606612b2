PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCE = __init__.pyi __main__.py app.py db engine pages
# Type checkers and editors name a package after its folder, so they see the checkout through a link.
NAMED = $(VENV)/named
LINK = mkdir -p $(NAMED) && ln -sfn "$(CURDIR)" $(NAMED)/eigenregions

.PHONY: run test lint

# Open the dashboard. A workspace without results gets the demo first.
run: $(VENV)/installed
	@$(BIN)/eigenregions results scores >/dev/null 2>&1 || $(BIN)/eigenregions demo
	$(BIN)/eigenregions serve $(SERVE)

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest --numprocesses=auto --dist=loadfile $(TESTS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(LINK)
	cd $(NAMED) && ../bin/mypy --config-file eigenregions/pyproject.toml $(addprefix eigenregions/,$(SOURCE))
	cd $(NAMED) && ../bin/lint-imports --config eigenregions/pyproject.toml

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --editable .
	$(LINK)
	touch $@

$(VENV)/installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	$(LINK)
	touch $@ $(VENV)/installed

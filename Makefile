PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCE = __init__.pyi __main__.py app.py db engine pages
# Type checkers and editors name a package after its folder, so they see the checkout through a link.
NAMED = $(VENV)/named
LINK = mkdir -p $(NAMED) && ln -sfn "$(CURDIR)" $(NAMED)/eigenregions

SYSTEM = browser or kill or wheel
# Bytecode is kept, since the tests start many Pythons. tests/conftest.py orders the files.
PYTEST = PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest \
	--numprocesses=auto --dist=loadfile --no-loadscope-reorder

.PHONY: run test test-system lint

# Open the dashboard. A workspace without results gets the demo first.
run: $(VENV)/installed
	@$(BIN)/eigenregions results scores >/dev/null 2>&1 || $(BIN)/eigenregions demo
	$(BIN)/eigenregions serve $(SERVE)

test: $(VENV)/installed-dev
	$(PYTEST) -m "not ($(SYSTEM))" $(TESTS)

# The tests that drive a browser, kill a process at work, or install the package.
test-system: $(VENV)/installed-dev
	$(PYTEST) -m "$(SYSTEM)" $(TESTS)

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

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: run test lint newest benchmark browser constraints

run: $(VENV)/.app
	$(BIN)/silversmith serve --demo $(ARGS)

test: $(VENV)/.test browser
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.lint node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

# The wheel, outside the checkout, with whatever versions are newest for $(PYTHON).
newest:
	folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && \
	$(PYTHON) -m venv $$folder && \
	$$folder/bin/pip install --quiet --disable-pip-version-check --no-compile '.[test]' && \
	$$folder/bin/pytest tests/browser/test_journey.py

benchmark: $(VENV)/.benchmark browser
	$(BIN)/python -m benchmarks $(ARGS)

# Root takes the system's Chromium, which brings the libraries it needs. Others take Playwright's.
browser: $(VENV)/.test
	@(command -v chromium || command -v chromium-browser || command -v google-chrome) >/dev/null || \
	if [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; \
	then apt-get update -qq && apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null; \
	else $(BIN)/playwright install chromium; fi

# Pin what the oldest supported Python resolves to.
constraints:
	python3.11 -m venv --clear $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,lint,benchmark]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Silversmith into $(VENV). This takes a minute or two."
	$(INSTALL) .
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.benchmark: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[test,$*]'
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock
	touch $@

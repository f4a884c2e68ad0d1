PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export TOOLS ?= $(CURDIR)/.tools
VSCODE := editors/vscode
# code-server brings the Node and npm that the extension's tools need.
WITH_TOOLS := PATH="$(abspath $(BIN)):$(TOOLS)/code-server/bin:$(TOOLS)/nvim/bin:$$PATH"

.PHONY: demo test lint vsix editors lint-editors test-editors test-nvim test-vscode

demo: $(VENV)/installed
	$(BIN)/seamline trace --root examples/bookshop web/src/components/RemoveButton.tsx:4:33
	@echo
	@sh examples/break.sh $(BIN)/seamline

test: $(VENV)/installed
	$(BIN)/pytest -q -n 2

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

vsix: $(VENV)/installed $(VSCODE)/node_modules/installed
	$(WITH_TOOLS) npm --prefix $(VSCODE) run package

lint-editors: editors $(VSCODE)/node_modules/installed
	$(WITH_TOOLS) npm --prefix $(VSCODE) run lint

test-editors: test-nvim test-vscode

test-nvim: editors $(VENV)/installed
	$(WITH_TOOLS) nvim --clean -l tests/editors/nvim.lua

test-vscode: editors vsix
	$(WITH_TOOLS) npm --prefix $(VSCODE) test

editors:
	tests/editors/install "$(TOOLS)"

$(VSCODE)/node_modules/installed: $(VSCODE)/package-lock.json
	$(WITH_TOOLS) npm --prefix $(VSCODE) ci --ignore-scripts
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q resolver lsp  # as pip does for an install that is not editable
	touch $@

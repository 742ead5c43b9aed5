PYTHON ?= python3
# Empty takes PyPI's torch, which on Linux brings CUDA along.
TORCH_INDEX ?=
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

PIP := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt
STAMPS := .venv/stamps
PAGE := backend/gymdeck_backend/static/index.html
# Folders are listed too, so that removing a file counts as a change.
FRONTEND_SOURCES := $(shell find frontend -mindepth 1 -name node_modules -prune -o -print)

.PHONY: install run test lint chromium
.DELETE_ON_ERROR:

install: $(STAMPS)/python $(PAGE)

run: install
	@echo "For gymdeck commands in another terminal, first type: source .venv/bin/activate"
	@"$(BIN)/gymdeck" serve $(ARGS)

test: lint chromium
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile $(ARGS)

lint: install $(STAMPS)/dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/mypy" --explicit-package-bases hatch_build.py benchmarks examples
	cd frontend && npm run check

chromium: $(STAMPS)/dev
	@if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq && \
	  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y chromium >/dev/null && \
	  command -v chromium; then :; \
	else "$(BIN)/playwright" install chromium; fi

$(STAMPS)/venv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gymdeck needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@mkdir -p $(STAMPS) && touch $@

# Torch goes first and alone, so that pip takes a build it finds locally before it looks further.
$(STAMPS)/torch: constraints.txt | $(STAMPS)/venv
	@echo "Installing torch. Without a GPU, docs/install.md shows how to take a smaller one."
	@"$(BIN)/python" -m pip install $(addprefix --index-url ,$(TORCH_INDEX)) $$(grep '^torch==' constraints.txt)
	@touch $@

$(STAMPS)/python: pyproject.toml $(STAMPS)/torch | $(PAGE)
	@echo "Installing Gymdeck and its libraries."
	@$(PIP) --editable ".[box2d,mujoco]"
	@touch $@

$(STAMPS)/dev: $(STAMPS)/python
	@echo "Installing the tools for tests."
	@$(PIP) --editable ".[box2d,mujoco,ray,dev]"
	@touch $@

# The build hook says whether Node.js must come from PyPI. Naming hatchling again keeps pip's list
# from being empty.
$(STAMPS)/node: frontend/package.json frontend/package-lock.json | $(STAMPS)/venv
	@echo "Installing the dashboard's libraries."
	@$(PIP) hatchling
	@$(PIP) hatchling $$("$(BIN)/python" -c 'import hatch_build; print(*hatch_build.node_requirements())')
	@cd frontend && npm ci --include=dev --ignore-scripts
	@touch $@

$(PAGE): $(STAMPS)/node $(FRONTEND_SOURCES)
	@echo "Building the dashboard."
	@cd frontend && npm run --silent build -- --logLevel warn
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
export PYTHONPATH := $(CURDIR)/scripts
# A controller with no UTF-8 locale of its own is one that Ansible refuses to run on.
export LC_ALL := $(if $(filter Darwin,$(shell uname)),en_US.UTF-8,C.UTF-8)
# Every supported ansible-core beside the oldest. uv finds or fetches a Python for them.
NEWER_CORES := 2.20 2.21 2.22
NEWER_PYTHON ?= >=3.13
CORE_TESTS := $(addprefix tests/unit/plugin_utils/test_,actions.py inventory.py validation.py)

# What `make init` writes. `make up` uses it, unless the user names an inventory or has changed the shipped one.
OWN := inventories/this-machine
VAULT := --vault-password-file $(OWN).password
CHOSEN = $(filter -i% --inventory%,$(ARGS))$(ANSIBLE_INVENTORY)
EDITED = $(shell git status --porcelain -- inventories/workstation 2>/dev/null)
USES_OWN = $(and $(wildcard $(OWN)),$(if $(CHOSEN)$(EDITED),,yes))
PASSWORD = $(if $(USES_OWN)$(findstring $(OWN),$(ARGS)),$(VAULT))
PLAYBOOK = site.yml

.PHONY: help demo demo-down init secrets up test test-all test-image test-vm test-cores check lint sanity bench
.NOTPARALLEL:

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 16

demo: .venv/demo.ready ## Boot a host in a container, deploy to it, and ask its assistants a question
	@$(BIN)/python -m lab demo

demo-down: ## Remove what `make demo` started
	@$(PYTHON) -m lab demo-down

init: .venv/run.ready ## Look at this machine, ask what it is to run, and write its inventory; ARGS=--help
	@$(BIN)/python -m firstrun $(ARGS)

secrets: .venv/run.ready ## Edit the vault that `make init` wrote
	@test -d $(OWN) || { echo "There is no vault yet. Run make init." >&2; exit 1; }
	@$(BIN)/ansible-vault edit $(VAULT) $(OWN)/group_vars/all/vault.yml

up: .venv/run.ready ## Deploy to this machine; ARGS go to ansible-playbook, and PLAYBOOK names another playbook
	@$(if $(and $(wildcard $(OWN)),$(if $(CHOSEN),,$(EDITED))),echo "==> Using inventories/workstation and not $(OWN): you have changed it")
	$(if $(USES_OWN),ANSIBLE_INVENTORY=$(OWN) )$(BIN)/ansible-playbook $(strip $(PLAYBOOK) $(PASSWORD)) $(ARGS)

test: lint ## All that `make check` does, and deployments to Debian 12 and 13 and to a fleet
	@$(BIN)/python -m lab test

test-all: export PYTEST_ADDOPTS := -m ''
test-all: test test-cores ## The same, with the slowest tests too, each host test on both releases, and test-cores

test-image: .venv/test.ready ## Deploy to a host made of any container image, as in IMAGE=fedora:44, and test it
	@test -n "$$IMAGE" || { echo "Name a container image, as in: make test-image IMAGE=fedora:44" >&2; exit 1; }
	$(BIN)/molecule test --scenario-name=image </dev/null

test-vm: .venv/test.ready ## Test limits, a loss of power, AppArmor, SELinux and sudo-rs under QEMU; IMAGE is a cloud image
	@$(BIN)/python -m lab test-vm --image="$$IMAGE"

test-cores: $(BIN)/uv ## Test how variables are read on each ansible-core that is newer than the oldest
	set -e; for core in $(NEWER_CORES); do \
	  $(BIN)/uv run --quiet --system-certs --isolated --no-project --python '$(NEWER_PYTHON)' \
	    --with "ansible-core==$$core.*" --with "$$(grep '^pytest==' requirements/test.txt)" \
	    python -m pytest -q --noconftest $(CORE_TESTS); \
	done

check: lint ## Lint, type-check and run the unit tests
	$(BIN)/pytest --numprocesses=2 --dist=worksteal tests/unit

lint: .venv/test.ready ## Only lint and type-check
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python scripts/reference --check
	$(BIN)/yamllint --strict .
	$(BIN)/ansible-lint </dev/null

sanity: $(BIN)/uv ## Run galaxy-importer, antsibull-docs and ansible-test on the collection as it installs
	@$(BIN)/uv venv --quiet --system-certs --no-project --allow-existing --python '>=3.11,<3.14' .venv/sanity
	@$(BIN)/uv pip install --quiet --system-certs --python .venv/sanity --requirements requirements/sanity.txt
	@PATH="$(CURDIR)/.venv/sanity/bin:$$PATH" python -m lab.packaged

bench: .venv/bench.ready ## Measure, and write the tables in docs/performance.md; ARGS=race only races Ollama
	@$(BIN)/python -m tests.bench $(ARGS)

# Compiled at once: where PYTHONDONTWRITEBYTECODE is set, every run would otherwise compile Ansible again.
.venv/%.ready: $(wildcard requirements/*.txt) | $(BIN)/uv
	@echo "==> Installing the tools into .venv"
	@$(BIN)/uv pip install --quiet --system-certs --compile-bytecode --python $(BIN)/python --requirements requirements/$*.txt
	@touch $@

$(BIN)/uv:
	@scripts/make-venv $(PYTHON)

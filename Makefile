PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal
BENCHMARKS := $(filter-out __init__,$(basename $(notdir $(wildcard tests/benchmarks/*.py))))

# Packages are installed without bytecode, so unless Python writes it, every command starts 1 s later.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup setup-tests demo test test-all fuzz bench lint clean

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
		echo "installing the missing system package python3-venv"; \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get -qq update && $$sudo apt-get -qq install -y python3-venv >/dev/null; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e '.[dev]'
	touch $@

setup: .venv/installed
	$(BIN)/fuzzgen doctor --install

setup-tests: .venv/installed-dev
	$(BIN)/fuzzgen doctor --install --tests

demo: setup
	$(BIN)/python examples/demo.py $(DEMO)

test: setup-tests
	$(PYTEST) -m "not slow"

test-all: setup-tests
	$(PYTEST)

# FUZZGEN_FUZZ is the number of cases for each fuzzer.
fuzz: setup-tests
	FUZZGEN_FUZZ=$${FUZZGEN_FUZZ:-2000} $(PYTEST) tests/fuzz tests/design/test_terms.py

# pyfuzzylite asks for an older NumPy than ours, but works with it.
bench: setup-tests
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps pyfuzzylite==8.0.6
	set -e; for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name; done

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf build

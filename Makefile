PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: curves test lint package trainers benchmarks regenerate pins

curves: .venv/.core
	$(BIN)/tailmiss figures fig1a fig3 fig5 --out out

test: .venv/.dev
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

package: .venv/.dev
	bash .ci/package $(KERNEL)

trainers: .venv/.dev
	bash .ci/trainers

benchmarks: .venv/.dev
	for name in $(filter-out benchmarks/timing.py,$(wildcard benchmarks/*.py)); do PYTHONPATH=. $(BIN)/python $$name || exit; done

regenerate: .venv/.dev
	$(BIN)/python -m tools.regenerate

pins: .venv/.dev
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --group dev --no-header --no-annotate \
		| grep -Ev '^(nvidia-|cuda-|triton)' > requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(PIP) $$(grep -E '^(torch|uv)==' requirements.txt)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --requirements requirements.txt --editable .
	touch $@ .venv/.core

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel

demo: .venv/installed
	$(BIN)/tellwise caption examples/coffee.jpg --words 10-14 --imageability high
	$(BIN)/tellwise grid examples/coffee.jpg

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

wheel: .venv/installed
	$(BIN)/python -m scripts.check_install

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e .
	touch $@

# The tests run against one known PyTorch where it has wheels;
# users may have any that pyproject.toml allows.
.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet 'torch==2.13.0; python_version < "3.15"' -e ".[dev]"
	touch $@

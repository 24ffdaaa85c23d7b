PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench experiments

demo: .venv/base
	$(BIN)/outwit demo --out out

test: .venv/dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports --no-cache

bench: .venv/bench .venv-peer/ready .venv-release/outwit
	for name in games trees queries setting_off preparing costs crowd steady_gc jams belief awareness workers recording live ranking bayes companion_frames companion_crypt meshes; do $(BIN)/python benchmarks/$$name.py || exit; done
	$(BIN)/python benchmarks/paths.py .venv-peer/bin/python --release .venv-release
	$(BIN)/python benchmarks/launching.py .venv-release
	$(BIN)/python benchmarks/frame.py .venv-release
	$(BIN)/python benchmarks/against_release.py .venv-release

experiments: .venv/dev
	for name in prediction difficulty midway dial defence fair habits crypt_habits search companion companion_lists pirates raid storyteller; do $(BIN)/python benchmarks/$$name.py || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[train,companion,cluster,play,tune,gym,dev]"
	touch $@ .venv/base

.venv/bench: .venv/dev
	$(INSTALL) --editable ".[bench]"
	touch $@

.venv-peer/ready:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/python -m pip install --quiet "extremitypathfinder[numba]==2.7.2"
	touch $@

.venv-release/outwit:
	mkdir -p $@
	git archive f3aa70a | tar --extract --directory $@

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
LENS := .venv/.lens
TORCH := 2.13.0

# What a notebook prints depends on the runs that it finds, so they are tested and renewed in an empty workspace.
SCRATCH := .venv/workspace
EMPTY_WORKSPACE := rm -rf $(SCRATCH) && $(BIN)/balmslab init $(SCRATCH) >/dev/null

.PHONY: run test test-servers lab install lens notebooks lens-results benchmarks pins

run: $(INSTALLED)
	$(BIN)/balmslab run

test: $(LENS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q src # for the many processes that the tests start
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
	$(EMPTY_WORKSPACE)
	TQDM_DISABLE=1 $(BIN)/pytest --nbval --nbval-current-env $(SCRATCH)/notebooks

# Against real llama-server and Ollama. One that is not on PATH is installed from conda-forge, each in a prefix of its
# own: side by side, Ollama loads llama.cpp's libggml and crashes.
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda) conda)
SERVERS ?= $(CURDIR)/.venv/servers
FROM_FORGE = $(CONDA) create --yes --quiet --override-channels --channel conda-forge --prefix
test-servers: export PATH := $(PATH):$(SERVERS)/llama/bin:$(SERVERS)/ollama/bin
test-servers: $(INSTALLED)
	command -v llama-server || $(FROM_FORGE) $(SERVERS)/llama llama.cpp
	command -v ollama || $(FROM_FORGE) $(SERVERS)/ollama 'ollama=*=cpu*'
	$(BIN)/pytest -m servers tests/backbones/test_real_servers.py

lab: $(INSTALLED)
	$(BIN)/jupyter lab notebooks

install: $(INSTALLED)

# pip byte-compiles what it installs, which saves each notebook's kernel several seconds.
$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "balmslab needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# Any build of torch will do here, so a machine with a GPU gets the one for CUDA.
lens: $(LENS)
	$(BIN)/python -m pip install --quiet torch==$(TORCH)

# Linux's usual torch brings gigabytes of CUDA, so there only a CPU build is taken, if pip's sources offer one.
$(LENS): $(INSTALLED) requirements-lens.txt
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements-lens.txt
	@$(BIN)/python -m pip show --quiet torch 2>/dev/null \
	    || $(BIN)/python -m pip install --quiet torch==$(TORCH)$(if $(filter Linux,$(shell uname -s)),+cpu) \
	    || echo "pip found no CPU build of torch. Without torch, the tests that train LENS are skipped. See docs/lens.md."
	touch $@

# For maintainers: renew the notebooks' committed outputs, LENS's results, the benchmarks and the pinned versions (which needs uv).
notebooks: $(LENS)
	$(EMPTY_WORKSPACE)
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False $(SCRATCH)/notebooks/*.ipynb
	cp $(SCRATCH)/notebooks/*.ipynb notebooks

INSA ?= data/insa
lens-results: lens
	$(BIN)/balmslab run params/lens_shapes.yaml
	$(BIN)/balmslab run params/lens_insa.yaml --set data=$(INSA)
	$(BIN)/balmslab run params/lens_defaults.yaml --set out=outputs/lens_days14
	$(BIN)/balmslab run params/lens_defaults.yaml --set out=outputs/lens_days90 --set lookback=90
	for name in shapes insa days14 days90; do for table in leaderboard lens/scores lens/description_scores lens/tokens lens/training; do \
	    cp outputs/lens_$$name/$$table.csv outputs/lens/$${name}_$${table#lens/}.csv || exit; done; done
	cp outputs/lens_shapes/journal.jsonl params/lens_demo.jsonl

PMDATA ?= data/pmdata
benchmarks: lens
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet --requirement benchmarks/peers/requirements.txt
	$(BIN)/python benchmarks/performance.py $(PMDATA)

pins:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -o requirements.txt
	echo torch | uv pip compile pyproject.toml --extra lens --extra chronos --excludes - --constraint requirements.txt --universal \
	    --python-version 3.11 --no-header --no-annotate | grep -vxFf requirements.txt > .lens.txt
	mv .lens.txt requirements-lens.txt

PYTHON ?= python3
BIN := .venv/bin
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CONDA_INSTALL = $(CONDA) create --quiet --yes --override-channels --channel conda-forge --prefix

export PATH := $(PATH):$(CURDIR)/.venv/seaweedfs/bin:$(CURDIR)/.venv/azurite/node_modules/.bin

.PHONY: demo install bytecode java servers test test-slow lint bench dist

## Run the Spark pipeline on a made-up sample, print the ranked list, and write a network page.
demo: install java
	@rm -rf demo
	$(BIN)/ppi-spark nightly examples/mirror --store demo/store --genes examples/genes.gene_info
	$(BIN)/ppi-spark export articles --store demo/store --out demo/articles.html
	@$(BIN)/python examples/show_ranking.py demo/store
	$(BIN)/ppi-spark export network --store demo/store --partners-of TP53,MDM2,BRCA1 \
	  --known examples/curated.tab3.txt --out demo/network.html
	@echo "Open demo/network.html for the network, and demo/articles.html for the articles."

## Install the command as .venv/bin/ppi-spark, and compile its kernels. Working on files needs no more than this.
install: bytecode
	@$(BIN)/ppi-spark prepare

bytecode: .venv/.installed
	@$(BIN)/python -m compileall -q ppi_spark

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

## Install Java if there is none that Spark can use. If that fails, the last check says what to install.
java: bytecode
	@$(BIN)/python -c 'import pyspark' 2>/dev/null || $(MAKE) .venv/.installed-spark
	@$(BIN)/python -m ppi_spark.spark.java 2>/dev/null || { \
	  echo "Installing Java for Spark"; \
	  $(if $(CONDA),$(CONDA_INSTALL) $(CURDIR)/.venv/java openjdk=21 >/dev/null ||) \
	  { apt-get update -qq && apt-get install -qq --yes default-jre-headless; } >/dev/null 2>&1; \
	  $(BIN)/python -m ppi_spark.spark.java; }

## Stand-ins for S3 and Azure. Without them, their tests skip and say so.
servers: .venv/seaweedfs/bin/weed .venv/azurite/node_modules/.bin/azurite-blob

.venv/seaweedfs/bin/weed:
	$(CONDA_INSTALL) $(CURDIR)/.venv/seaweedfs seaweedfs >/dev/null

.venv/azurite/node_modules/.bin/azurite-blob:
	npm install --silent --no-audit --no-fund --prefix .venv/azurite azurite

## Airflow pins many libraries, so it gets an environment of its own.
.venv/airflow/bin/airflow:
	$(PYTHON) -m venv .venv/airflow
	.venv/airflow/bin/pip install --quiet 'apache-airflow>=3,<4'

## Kernels run with bounds checks, so they get a cache of their own.
PYTEST = NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.pytest_cache/numba OMP_NUM_THREADS=1 \
  $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test: java .venv/.installed-dev
	$(PYTEST) $(TESTS)

## What CI has no time for: every job on a cluster, Airflow, other platforms' wheels, and load tests.
test-slow: java servers .venv/.installed-dev .venv/airflow/bin/airflow
	$(PYTEST) -m slow $(TESTS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache

bench: java .venv/.installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

## For spark-submit: the code for --py-files, and the code with its libraries for --archives.
DIST ?= dist
dist: .venv/.installed-cloud
	$(BIN)/python conf/pack.py $(DIST)

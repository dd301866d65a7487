VERSION := $(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/pip install --constraint constraints.txt
IS_VERSION := -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != "$(VERSION)")' >/dev/null 2>&1
CANDIDATES := python$(VERSION) python3 python $(wildcard $(HOME)/.pyenv/versions/$(VERSION)*/bin/python)
PYTHON ?= $(shell for python in $(CANDIDATES); do $$python $(IS_VERSION) && echo $$python && break; done)
# gensim is built once, apart, and is then an ordinary requirement.
WITH_BUILT_GENSIM := GENSIM_REQUIREMENT='>=4.4'

.PHONY: demo test lint wheels constraints

demo: .venv/installed
	$(BIN)/nearkin demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheels: .venv/gensim-built
	rm -rf dist
	$(WITH_BUILT_GENSIM) $(BIN)/pip wheel --no-deps --wheel-dir dist . .venv/wheels/gensim-*.whl

constraints: .venv/installed-dev
	{ echo '# The versions that the tests run on. `make constraints` writes down those in .venv.'; \
	  $(BIN)/pip freeze --exclude-editable --exclude gensim; } >constraints.txt

# A .venv of another Python is made again.
ifneq ($(shell $(BIN)/python $(IS_VERSION) && echo current),current)
.PHONY: .venv/created
endif

.venv/created:
	$(if $(shell $(or $(PYTHON),false) $(IS_VERSION) && echo found),,$(error nearkin needs Python $(VERSION). Install it, for example with `uv python install $(VERSION)`, or name it with PYTHON=))
	$(PYTHON) -m venv --clear .venv
	@touch $@

.venv/gensim-built: .venv/created packaging/gensim/backend.py packaging/gensim/pyproject.toml
	$(if $(shell command -v $(CXX)),,$(error Building gensim needs a C++ compiler. Install one: on Debian or Ubuntu, `apt install g++`))
	rm -rf .venv/wheels
	$(BIN)/pip wheel --no-deps --wheel-dir .venv/wheels packaging/gensim
	$(PIP) --no-deps --force-reinstall .venv/wheels/gensim-*.whl
	@touch $@

.venv/installed: .venv/gensim-built pyproject.toml constraints.txt
	$(WITH_BUILT_GENSIM) $(PIP) --editable .
	@touch $@

.venv/installed-dev: .venv/gensim-built pyproject.toml constraints.txt
	$(WITH_BUILT_GENSIM) $(PIP) --editable '.[postgres,pretrained,s3,dask,qdrant,dev]'
	@touch $@ .venv/installed

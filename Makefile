# `make help` lists the targets; docs/development.md explains them.

BIN := .venv/bin
PYTHON := $(BIN)/python
PIP_INSTALL := $(PYTHON) -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest -n 2 --dist loadgroup --durations 25
OLDEST_DUCKDB := 1.5.5
SPARK := 4.2.0
AIRFLOW := 3.3.2
DBT := dbt-core~=1.11.0
RELEASE := 4dd419a
# A commit whose C files all passed clang-tidy. Move it on when the stage gets slow.
TIDY_SINCE := d7f6c29
TRINO := 434
SNOWFLAKE_EMULATOR := 'fakesnow[server]==0.12.1' 'snowflake-connector-python<5'
ENGINES := build/spark/delta build/ducklake build/trino build/snowflake-emulator
MACHINE := $(shell uname -m)
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: help demo setup build test unit pytest oldest-duckdb sanitize threads fuzz packaging \
        wheel wheel-test macos docs check operations engines airflow format lint lint-all race bench clean

help:
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "%-15s%s\n", $$1, $$2}'

demo: .venv/extra-demo ## install what is missing, build, and run examples/flights
	@$(MAKE) build
	@PATH="$(abspath $(BIN)):$$PATH" examples/flights/demo

clean: ## remove what was built, but keep .venv
	rm -rf build dist python/interlace/*.so

# Installing

setup: .venv/extra-dev ## install all that development needs
	@scripts/system-packages build test

$(PYTHON):
	@scripts/system-packages build
	@python3 -m venv .venv && $(PIP_INSTALL) adbc-driver-manager || { rm -rf .venv; exit 1; }

# An editable install without CMake: `make build` supplies the library.
.venv/extra-%: pyproject.toml | $(PYTHON)
	@echo "Installing Python packages into .venv"
	@SKBUILD_WHEEL_CMAKE=false SKBUILD_EDITABLE_MODE=inplace $(PIP_INSTALL) --editable '.[$*]'
	@touch $@

$(BIN)/pytest:
	@$(MAKE) setup

node_modules/.package-lock.json: package.json
	@npm install --silent --no-package-lock --no-audit --no-fund && touch $@

# The server has a folder of its own, because it and its client are both the package `pyspark`.
build/spark/pyspark: | $(PYTHON)
	@$(PIP_INSTALL) --no-deps --no-compile --target $(@D) pyspark==$(SPARK)

build/spark/delta: tests/delta-pom.xml | build/spark/pyspark
	@rm -rf $@ && mvn --quiet --batch-mode --file $< dependency:copy-dependencies \
	    -DincludeGroupIds=io.delta,io.unitycatalog -DoutputDirectory=$(abspath $@)

build/trino:
	@command -v micromamba >/dev/null || { echo "Install micromamba: the tests take Trino from conda-forge." >&2; exit 1; }
	@micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge trino-server=$(TRINO) \
	    || { rm -rf $@; exit 1; }

build/snowflake-emulator: | $(PYTHON)
	@$(PYTHON) -m venv $@ && $@/bin/pip install --quiet --disable-pip-version-check $(SNOWFLAKE_EMULATOR) \
	    || { rm -rf $@; exit 1; }

# PyPI has the extension for the oldest DuckDB only.
build/ducklake: | build/duckdb-$(OLDEST_DUCKDB)/libduckdb.so
	@$(PIP_INSTALL) --no-deps --target $@ duckdb-extension-ducklake==$(OLDEST_DUCKDB)

# The upgrade tests open what the last release really wrote.
build/release: | $(PYTHON)
	@rm -rf $@.new && mkdir -p $@.new && git archive $(RELEASE) | tar -x -C $@.new
	@cmake -S $@.new -B $@.new/build -G Ninja -DPython_EXECUTABLE=$(abspath $(PYTHON)) >/dev/null
	@cmake --build $@.new/build --target interlace -- --quiet
	@cp $@.new/build/libinterlace.so $@.new/python/interlace && mv $@.new $@
	@$(PYTHON) -m compileall -q $@/python

# Building

cmake.dev := -DCMAKE_BUILD_TYPE=RelWithDebInfo -DINTERLACE_TESTS=ON
cmake.sanitize := -DCMAKE_BUILD_TYPE=Debug -DINTERLACE_TESTS=ON -DINTERLACE_SANITIZE=ON
cmake.threads := -DCMAKE_BUILD_TYPE=Debug -DINTERLACE_TESTS=ON -DINTERLACE_SANITIZE_THREADS=ON
cmake.fuzz := -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS='-g -O1' -DINTERLACE_SANITIZE=ON \
              -DINTERLACE_FUZZ=ON
ninja = cmake --build build/$(1) --target $(2) -- --quiet

.PRECIOUS: build/%/build.ninja
build/%/build.ninja: | $(PYTHON)
	@cmake -S . -B $(@D) -G Ninja -DPython_EXECUTABLE=$(abspath $(PYTHON)) $(cmake.$*) >/dev/null

build: build/dev/build.ninja ## build the library and the command, .venv/bin/interlace
	@$(call ninja,dev,interlace interlace-command interlace-native $(T))
	@install --compare build/dev/bin/interlace $(BIN)/interlace
	@ln -sf ../../build/dev/libinterlace.so ../../build/dev/libinterlace-command.so python/interlace
	@$(PYTHON) -m compileall -q python

operations: build ## write the Python methods again, after a change to an operation's row
	@$(PYTHON) scripts/python_operations.py >build/operations.py
	@mv build/operations.py python/interlace/_operations.py

# The oldest C library that the wheel runs on is that of this compiler's system root.
build/wheel/compiler: | build/wheel/libraries
	@micromamba create --quiet --yes --prefix $(abspath $@) --override-channels -c conda-forge \
	    gcc_linux-$(subst x86_,,$(MACHINE)) sysroot_linux-$(subst x86_,,$(MACHINE))=2.28 >/dev/null
	@sed -i 's|%{!static:-rpath [^}]*}||' $@/lib/gcc/*/*/specs # or programs would look for libraries here

build/wheel/libraries: scripts/wheel-libraries | $(PYTHON)
	@$< $@

build/wheel/tools: | $(PYTHON)
	@$(PYTHON) -m venv $@ && $@/bin/pip install --quiet --disable-pip-version-check \
	    auditwheel patchelf build scikit-build-core adbc-driver-manager || { rm -rf $@; exit 1; }

wheel: export CC := $(abspath build/wheel/compiler)/bin/$(MACHINE)-conda-linux-gnu-gcc
wheel: export CMAKE_PREFIX_PATH := $(abspath build/wheel/libraries)
wheel: build/wheel/compiler build/wheel/libraries build/wheel/tools ## write a manylinux wheel that needs nothing else to dist/
	@rm -rf build/wheel/plain dist/*.whl
	@build/wheel/tools/bin/python -m build --quiet --no-isolation --wheel --outdir build/wheel/plain \
	    -C cmake.define.INTERLACE_PORTABLE=ON -C build-dir=build/wheel/cmake
	@PATH="$(abspath build/wheel/tools/bin):$$PATH" auditwheel repair build/wheel/plain/*.whl \
	    --plat manylinux_2_28_$(MACHINE) --only-plat --wheel-dir dist

docs: ## write the reference of keys, and real output into the examples; PAGES="..." picks pages
	@$(MAKE) --silent build build/dbt T=key_reference
	@PYTHONPATH=tests $(PYTHON) tests/manual.py $(PAGES)

# Testing

QUICK := scenarios layers library_python project

check: build/duckdb/libduckdb.so | $(BIN)/pytest ## a quick answer: the C tests, the scenarios and the library, on DuckDB
	@$(MAKE) unit
	@$(PYTEST) $(QUICK:%=tests/test_%.py) -k 'not postgres and not spark' -m 'not slow_engine'

# Two stages run at once, the longest first. The rest yield the processor to pytest.
STAGES := pytest lint-all sanitize packaging threads oldest-duckdb unit fuzz macos

test: setup ## run every check below, as CI does
	@scripts/stage build T=all build/ducklake build/duckdb/libduckdb.so
	@$(MAKE) --jobs=2 --keep-going $(addprefix stage-,$(STAGES))

# What runs under the sanitizers needs no further run on the same DuckDB. Of the scenarios, those
# that depend most on the engine run on the oldest one too; `make engines` runs them all there.
CLOSE_TO_ENGINE := not test_scenario or strategies: or publishing: or values: or checks:
stage-%:
	@$(if $(filter pytest,$*),,nice) scripts/stage $* --old-file=build \
	    NOT_HERE='and not (sanitize and engine)' ON_OLDEST='$(CLOSE_TO_ENGINE)'

ctest = LD_LIBRARY_PATH=$(abspath build/$(2)) ctest --test-dir build/$(1) --output-on-failure \
        --no-tests=error --timeout 300

unit: build build/duckdb/libduckdb.so ## the C tests; T=test_name runs one
	@$(if $(T),,$(call ninja,dev,all))
	@$(call ctest,dev,duckdb) $(addprefix -R ,$(T))

pytest: build build/release build/dbt build/duckdb/libduckdb.so $(ENGINES) | $(BIN)/pytest ## the end-to-end tests and the scenarios
	@$(PYTEST) -m 'not packaging and not wheel and not slow_engine and not airflow $(NOT_HERE)'

engines: build build/dbt build/dbt-warehouses $(ENGINES) | $(BIN)/pytest ## the tests of the engines, with the slow ones on Spark, Trino and Snowflake's emulator
	@$(PYTEST) tests/test_engine_*.py -m 'not slow_engine'
	@$(PYTEST) -m slow_engine
	@$(MAKE) oldest-duckdb

adapters.dbt := dbt-duckdb dbt-postgres
adapters.dbt-warehouses := dbt-trino dbt-snowflake

build/dbt build/dbt-warehouses: | $(PYTHON)
	@$(PYTHON) -m venv $@ && $@/bin/pip install --quiet --disable-pip-version-check $(DBT) $(adapters.$(@F)) \
	    || { rm -rf $@; exit 1; }

build/airflow: | $(PYTHON)
	@$(PYTHON) -m venv $@ && $@/bin/pip install --quiet apache-airflow==$(AIRFLOW) duckdb pyarrow \
	    || { rm -rf $@; exit 1; }

airflow: build build/airflow | $(BIN)/pytest ## the manual's DAG, in a real Airflow
	@$(BIN)/pytest -m airflow

packaging: | $(BIN)/pytest ## install a wheel and a git URL into new environments
	@$(BIN)/pytest -m packaging

build/bare:
	@scripts/system-packages wheel
	@debootstrap --variant=minbase --include=python3-venv bookworm $@ >/dev/null || { rm -rf $@; exit 1; }

wheel-test: wheel build/bare | $(BIN)/pytest ## try that wheel in a bare Debian; needs root
	@$(BIN)/pytest -m wheel tests/test_wheel.py

macos: build/dev/build.ninja .venv/extra-dev ## compile every C file for macOS, without linking or running it
	@$(call ninja,dev,build.ninja)
	@scripts/compile-for-macos $(PYTHON) build/dev

build/duckdb/libduckdb.so: pyproject.toml | $(PYTHON)
	@scripts/link-libduckdb $(PYTHON) $@

build/duckdb-$(OLDEST_DUCKDB)/libduckdb.so: | $(PYTHON)
	@$(PIP_INSTALL) --no-deps --upgrade --target $(@D) duckdb==$(OLDEST_DUCKDB)
	@PYTHONPATH=$(@D) scripts/link-libduckdb $(PYTHON) $@

oldest-duckdb: export PYTHONPATH := $(abspath build/duckdb-$(OLDEST_DUCKDB))
oldest-duckdb: build build/duckdb-$(OLDEST_DUCKDB)/libduckdb.so | $(BIN)/pytest ## tests marked `engine`, on DuckDB 1.5
	@$(PYTHON) -c 'import duckdb; assert duckdb.__version__ == "$(OLDEST_DUCKDB)"'
	@$(PYTEST) -m engine -k '$(ON_OLDEST)'

# The native executable has no Python to find them with.
NATIVE_DRIVERS = LD_LIBRARY_PATH=$(abspath build/duckdb):$$(echo $(abspath .venv)/lib/*/site-packages/adbc_driver_postgresql)

sanitize: export UBSAN_OPTIONS := print_stacktrace=1
# Recording deep stacks for DuckDB's allocations takes a fifth of the time.
sanitize: export ASAN_OPTIONS := malloc_context_size=5
sanitize: build/sanitize/build.ninja build/duckdb/libduckdb.so | $(BIN)/pytest ## the C tests, and tests marked `sanitize`, under ASan and UBSan
	@$(call ninja,sanitize,all)
	@$(call ctest,sanitize,duckdb)
	@$(NATIVE_DRIVERS) INTERLACE_TEST_EXECUTABLE=build/sanitize/bin/interlace \
	    $(PYTEST) -m 'sanitize and native'
	@scripts/host-sanitized $(PYTHON) build/sanitize
	@INTERLACE_TEST_EXECUTABLE=build/sanitize/hosted/bin/interlace \
	    $(PYTEST) -m 'sanitize and not native' -k 'not spark and not ducklake'

# DuckDB holds more locks at once than the deadlock detector can count.
threads: export TSAN_OPTIONS := detect_deadlocks=0 ignore_noninstrumented_modules=1 \
                                suppressions=$(abspath tests/threads.supp)
threads: build/threads/build.ninja build/duckdb/libduckdb.so | $(BIN)/pytest ## tests marked `threads`, under ThreadSanitizer
	@$(call ninja,threads,interlace-native test_workspace)
	@$(call ctest,threads,duckdb) -R test_workspace
	@$(NATIVE_DRIVERS) INTERLACE_TEST_EXECUTABLE=build/threads/bin/interlace \
	    $(PYTEST) -m threads

FUZZERS = $(or $(T),$(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c)))

fuzz: build/fuzz/build.ninja ## a short seeded run of each fuzzer; T=name SECONDS=600 for a long one
	@$(call ninja,fuzz,$(addprefix fuzz_,$(FUZZERS)))
	@for name in $(FUZZERS); do scripts/fuzz $$name $(SECONDS) || exit 1; done

# Linting

# By default, what differs from the upstream branch, committed or not.
untracked := git ls-files --others --exclude-standard
FILES ?= $(shell git diff --name-only $$(git merge-base HEAD @{upstream} 2>/dev/null || echo HEAD); \
                 $(untracked))
TIDIED := %.c
files = $(wildcard $(filter $(1),$(FILES)))
each = $(if $(call files,$(2)),printf '%s\n' $(call files,$(2)) | xargs $(1) || failed=1;)

format: | $(BIN)/pytest ## format the changed files, or FILES="..."
	@$(if $(call files,%.js %.css),$(MAKE) --silent node_modules/.package-lock.json)
	@$(call each,$(BIN)/clang-format -i,%.c %.h) \
	 $(call each,node_modules/.bin/prettier --log-level warn --write,%.js %.css) \
	 $(call each,$(BIN)/ruff check --quiet --fix-only,%.py) \
	 $(call each,$(BIN)/ruff format --quiet,%.py) \
	 exit $${failed:-0}

lint: build/dev/build.ninja | $(BIN)/pytest ## lint the changed files, or FILES="..."
	@$(call ninja,dev,build.ninja)
	@$(if $(call files,%.js %.css),$(MAKE) --silent node_modules/.package-lock.json)
	@$(call each,$(BIN)/clang-format --dry-run -Werror,%.c %.h) \
	 $(call each,$(BIN)/ruff check --quiet --output-format concise,%.py) \
	 $(call each,$(BIN)/ruff format --quiet --check,%.py) \
	 $(if $(call files,python/%.py),$(BIN)/mypy --no-error-summary || failed=1;) \
	 $(call each,node_modules/.bin/prettier --log-level warn --check,%.js %.css) \
	 $(call each,node_modules/.bin/eslint,%.js) \
	 $(call each,-P 2 -n 1 $(BIN)/clang-tidy -p build/dev --quiet,$(TIDIED)) \
	 exit $${failed:-0}

lint-all: FILES = $(shell git ls-files; $(untracked))
# clang-tidy takes over a second a file.
lint-all: TIDIED = $(filter %.c,$(shell git diff --name-only $(TIDY_SINCE); $(untracked)))
lint-all: lint ## lint every file; clang-tidy those changed since TIDY_SINCE

# Measuring

race: wheel ## time the wheel beside the other tools; RACE="..." gives flags to bench/race.py
	@bench/install-peers build/peers
	@$(PYTHON) -m venv --clear build/raced
	@build/raced/bin/pip install --quiet --disable-pip-version-check dist/*.whl pyarrow
	@build/raced/bin/python bench/race.py $(RACE)

bench: setup race ## the race, and then the rest of bench/; takes a long time
	@scripts/system-packages bench
	@$(MAKE) build
	@for script in $(filter-out %/race.py,$(wildcard bench/[!_]*.py)); do echo "== $$script"; \
	    PATH="$(abspath $(BIN)):$$PATH" $(PYTHON) $$script || failed=1; done; exit $${failed:-0}

VENV := .venv
BIN := $(VENV)/bin
PYTHON := $(BIN)/python

# What differs from the upstream branch, committed or not.
FILES ?= $(shell git diff --name-only $$(git merge-base HEAD @{upstream} 2>/dev/null || echo HEAD); \
                 git ls-files --others --exclude-standard)
files = $(wildcard $(filter $(1),$(FILES)))
each = $(if $(call files,$(2)),$(1) $(call files,$(2)))

.PHONY: build unit format lint

build/dev/build.ninja:
	@cmake -S . -B build/dev -G Ninja -DINTERLACE_TESTS=ON \
	    -DCMAKE_BUILD_TYPE=RelWithDebInfo -DPython_EXECUTABLE=$(abspath $(PYTHON))

build: build/dev/build.ninja
	@cmake --build build/dev --target interlace $(T) -- --quiet
	@ln -sf ../../build/dev/libinterlace.so python/interlace/libinterlace.so

unit: build/dev/build.ninja
	@cmake --build build/dev --target $(or $(T),all) -- --quiet
	@ctest --test-dir build/dev --output-on-failure -R '$(T)'

format:
	@$(call each,$(BIN)/clang-format -i,%.c %.h)
	@$(call each,$(BIN)/ruff check -q --fix-only,%.py)
	@$(call each,$(BIN)/ruff format -q,%.py)

lint: build/dev/build.ninja
	@cmake --build build/dev --target build.ninja -- --quiet
	@$(call each,$(BIN)/clang-format --dry-run -Werror,%.c %.h)
	@$(call each,$(BIN)/ruff check -q,%.py)
	@$(call each,$(BIN)/ruff format -q --check,%.py)
	@$(if $(call files,python/%.py),$(BIN)/mypy --no-error-summary)
	@$(call each,$(BIN)/clang-tidy -p build/dev --quiet,%.c)

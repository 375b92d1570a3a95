VENV := .venv
PYTHON := $(VENV)/bin/python

.PHONY: build

build:
	@test -f build/dev/build.ninja || cmake -S . -B build/dev -G Ninja -DINTERLACE_TESTS=ON \
	    -DCMAKE_BUILD_TYPE=RelWithDebInfo -DPython_EXECUTABLE=$(abspath $(PYTHON))
	@cmake --build build/dev
	@ln -sf ../../build/dev/libinterlace.so python/interlace/libinterlace.so

# PACKAGES=no leaves the system's packages alone.
PACKAGES ?= yes
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
# Another interpreter must have the packages of requirements-test.txt.
PYTHON ?= .venv/bin/python

comma = ,
needs = $(if $(filter yes,$(PACKAGES)),scripts/install-packages $(1),true)
configure = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) $(2) >/dev/null
with_python = -DKERNSMITH_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(shell realpath -s $$(command -v $(PYTHON) || echo $(PYTHON)))
python_needs = $(if $(filter .venv/%,$(PYTHON)),$(MAKE) -s .venv/has-test,true)
kernsmith = $(BUILD)/bin/kernsmith
sources = $(shell find include src cli python tests bench examples -name '*.[ch]pp' -o -name '*.h' -o -name '*.cu' -o -name '*.cl')

.PHONY: build python demo test sanitize fuzz bench lint-tools lint tidy format clean

build:
	@$(call needs,build)
	@$(call configure,$(BUILD))
	cmake --build $(BUILD) -j $(JOBS) --target kernsmith_cli

# The package, for PYTHONPATH=$(BUILD)/python. Its Python half is linked, not copied.
python:
	@$(call needs,test)
	@$(python_needs)
	@$(call configure,$(BUILD),$(with_python))
	cmake --build $(BUILD) -j $(JOBS) --target kernsmith_stubs

demo: build
	@mkdir -p $(BUILD)/demo
	$(kernsmith) devices
	$(kernsmith) run examples/rings.cl --threads 640,480 image=zeros:480x640 --save image=$(BUILD)/demo/rings.png
	$(kernsmith) run examples/blur.cu --set T=float --set SIGMA=2 --set TILE=16 --threads 640,480 --block 16,16 \
		image=$(BUILD)/demo/rings.png out=zeros:480x640 width=640 height=480 --save out=$(BUILD)/demo/blurred.png
	@echo "Wrote $(BUILD)/demo/rings.png and $(BUILD)/demo/blurred.png"

test:
	@$(call needs,test)
	@$(python_needs)
	@$(call configure,$(BUILD),-DKERNSMITH_BUILD_TESTS=ON $(if $(findstring SANITIZE,$(CMAKE_FLAGS)),,$(with_python)))
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(CTEST_FLAGS)
	KERNSMITH_BUILD_DIR=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) $(PYTEST_FLAGS)

sanitize:
	$(MAKE) test BUILD=build-asan CMAKE_FLAGS=-DKERNSMITH_SANITIZE=address,undefined PYTEST_FLAGS='-m "not unsanitized"'
	$(MAKE) test BUILD=build-tsan CMAKE_FLAGS=-DKERNSMITH_SANITIZE=thread PYTEST_FLAGS='-m "not unsanitized"'

# Each of READERS, or else all, for FUZZ_SECONDS. Inputs stay in build-fuzz/inputs, and findings go beside that.
FUZZ_SECONDS ?= 60
fuzz:
	@$(call needs,fuzz)
	@$(call configure,build-fuzz,-DCMAKE_CXX_COMPILER=clang++-19 -DKERNSMITH_BUILD_TESTS=ON -DKERNSMITH_FUZZ=ON \
		-DKERNSMITH_SANITIZE=address$(comma)undefined)
	cmake --build build-fuzz -j $(JOBS) --target fuzz_readers
	cd build-fuzz && for reader in $(or $(READERS),$$(bin/fuzz_readers)); do \
		mkdir -p inputs/$$reader && bin/fuzz_readers --reader=$$reader -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
			-artifact_prefix=$$reader- inputs/$$reader || exit; \
	done

# BENCH_FLAGS=--help lists the flags. The optional peers are in requirements-bench.txt.
bench: python
	@$(call configure,$(BUILD),-DKERNSMITH_BUILD_BENCHMARKS=ON)
	cmake --build $(BUILD) -j $(JOBS) --target kernsmith_bench
	PYTHONPATH=$(BUILD)/python$${PYTHONPATH:+:$$PYTHONPATH} $(PYTHON) bench/run.py --build $(BUILD) $(BENCH_FLAGS)

.venv/has-%: requirements-%.txt
	@$(call needs,$*)
	@python3 -m venv .venv
	.venv/bin/pip install -q --no-compile --disable-pip-version-check -r $<
	@touch $@

lint-tools: .venv/has-lint
	@$(call needs,lint)
	@$(python_needs)

lint: lint-tools python
	@clang-format-19 --dry-run --Werror $(sources)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy $(BUILD)/python/kernsmith python/kernsmith_command.py scripts bench examples
	@$(MAKE) -s tidy

tidy: lint-tools
	@$(call configure,build-lint,-DKERNSMITH_BUILD_TESTS=ON -DKERNSMITH_BUILD_BENCHMARKS=ON \
		$(with_python) -DKERNSMITH_UNITY=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON)
	.venv/bin/python scripts/tidy.py build-lint

format: .venv/has-lint
	@clang-format-19 -i $(sources)
	.venv/bin/ruff format .

clean:
	rm -rf build build-asan build-tsan build-fuzz build-lint

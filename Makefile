# Each target sets up what it needs, through scripts/setup.sh, and leaves alone what is there.

PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
TESTFLAGS ?=
BENCH ?= .

# Tools that no system package gives go here, and come first on the path.
export TOOLS ?= $(CURDIR)/.tools
# The linter's findings name files, so another checkout must not share them.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache
export CGO_ENABLED := 0
# With the same flags, building, testing and linting share their compiled packages.
export GOFLAGS += -trimpath
WITH_TOOLS := PATH="$(TOOLS)/go/bin:$(TOOLS)/bin:$$PATH"
# The notebooks' kernel is installed here, so that the user's own is not replaced.
WITH_JUPYTER := PATH="$(TOOLS)/go/bin:$(TOOLS)/jupyter/bin:$$PATH" JUPYTER_PATH="$(TOOLS)/share/jupyter"
SETUP := $(WITH_TOOLS) sh scripts/setup.sh

.PHONY: build demo test test-notebooks test-slurm lint generate release install lab bench benchmark-kernel clean llvm kernel
# Two set-ups at once would fight over the package manager's lock.
.NOTPARALLEL:

build:
	@$(SETUP) go echarts
	@$(WITH_TOOLS) go build -o bin/headroom \
		-ldflags '-X github.com/headroom/headroom/kernel/command.version=$(VERSION)' .
	@for name in cc c++ fc; do ln -sf headroom bin/headroom-$$name; done

demo: llvm
	bin/headroom loops tour
	bin/headroom report tour -o demo.html

test: llvm
	@$(SETUP) openmp
	@$(WITH_TOOLS) go test $(TESTFLAGS) ./...

# Real Jupyter clients and a real browser drive the kernel.
test-notebooks: llvm
	@$(SETUP) jupyter jupyter-tests browser
	@$(WITH_JUPYTER) go test -tags notebooks -count 1 $(TESTFLAGS) ./notebooks

# Studies are submitted to a real Slurm of one node, which runs on loopback until the test ends.
test-slurm: llvm
	@$(SETUP) slurm
	@$(WITH_TOOLS) sh scripts/with-slurm.sh go test -tags slurm -count 1 $(TESTFLAGS) -run Slurm .

lint:
	@$(SETUP) go linter
	@$(WITH_TOOLS) go vet -tags notebooks ./...
	@GOOS=darwin $(WITH_TOOLS) go vet ./core/shadow ./core/toolchain ./core/tracer # they have files for each system
	@$(WITH_TOOLS) golangci-lint run --allow-parallel-runners --build-tags notebooks ./...

# Rewrites the files that tests hold to the code: docs/commands.md and NOTICES.txt.
generate:
	@$(SETUP) go
	@$(WITH_TOOLS) go test ./kernel/command . -run 'AreCurrent|IsCurrent' -update

release:
	@$(SETUP) go goreleaser
	@$(WITH_TOOLS) goreleaser release --snapshot --clean

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/headroom "$(DESTDIR)$(PREFIX)/bin/headroom"
	for name in cc c++ fc; do ln -sf headroom "$(DESTDIR)$(PREFIX)/bin/headroom-$$name"; done

lab: kernel
	@$(WITH_JUPYTER) jupyter lab --allow-root notebooks/tour.ipynb $(LABFLAGS)

bench: llvm
	@$(SETUP) valgrind
	@$(WITH_TOOLS) go test -p 1 -run none -bench '$(BENCH)' -benchtime 1x -timeout 0 . ./kernel/command

benchmark-kernel: kernel
	@$(SETUP) jupyter-tests
	@$(WITH_JUPYTER) python notebooks/testdata/benchmark.py

clean:
	rm -rf bin dist demo.html

llvm: build
	@$(SETUP) llvm

kernel: llvm
	@$(SETUP) jupyter
	@bin/headroom kernel install --prefix "$(TOOLS)"

#!/bin/sh
# Sets up each thing that is named, unless it is there already. On Debian and
# Ubuntu it installs system packages; elsewhere it says what to install.
# The Makefile runs it from the top of the checkout, with $TOOLS on the path.
set -eu

: "${TOOLS:=$PWD/.tools}"
echarts_version=5.6.0
echarts_sha256=bf4a223524e40b77c304bec67e1222cf551f14880cf42c69dc046558e11c07b1
echarts_file=reports/render/assets/echarts.min.js
linter_version=2.12.2
goreleaser_version=2.11.2
# The release that headroom is tested with comes first.
llvm_versions="19 18 17 16 20 21"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

say() { echo "setup: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_apt WHAT makes sure that packages can be installed, or else asks for WHAT.
need_apt() {
	have apt-get || fail "please install $1, then run make again"
	[ "$(id -u)" = 0 ] || have sudo || fail "there is no sudo here; please have $1 installed, then run make again"
	if [ ! -e "$scratch/updated" ]; then
		as_root apt-get update -qq || say "some package lists could not be updated; trying those that are there"
		: >"$scratch/updated"
	fi
}

# apt_install WHAT PACKAGE...
apt_install() {
	need_apt "$1"
	shift
	say "installing $*"
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Asked outside the module, an old Go neither fails on go.mod nor fetches anything.
go_is_at_least() {
	have go || return 1
	found=$(cd / && GOTOOLCHAIN=local go version | sed 's/^[^0-9]*\([0-9.]*\).*/\1/')
	[ "$(printf '%s\n' "$1" "$found" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$1" ]
}

# Each Go release is also a module, which even a distribution's old Go can download and verify.
setup_go() {
	wanted=$(sed -n 's/^go //p' go.mod)
	go_is_at_least "$wanted" && return
	have go || apt_install "Go $wanted or newer" golang-go ca-certificates
	module=golang.org/toolchain@v0.0.1-go$wanted.$(cd / && go env GOHOSTOS)-$(cd / && go env GOHOSTARCH)
	say "fetching Go $wanted into $TOOLS/go"
	(cd "$scratch" && GO111MODULE=on GOTOOLCHAIN=local go mod download -json "$module") >"$scratch/go.json" ||
		fail "cannot download $module; please install Go $wanted or newer. $(grep '"Error"' "$scratch/go.json")"
	mkdir -p "$TOOLS"
	rm -rf "$TOOLS/go" "$TOOLS/go.partial"
	cp -R "$(sed -n 's/.*"Dir": "\(.*\)".*/\1/p' "$scratch/go.json")" "$TOOLS/go.partial"
	# A module can hold neither executable files nor other modules' go.mod files.
	chmod -R u+w "$TOOLS/go.partial"
	chmod -R +x "$TOOLS/go.partial/bin" "$TOOLS/go.partial/pkg/tool"
	find "$TOOLS/go.partial" -name _go.mod -exec sh -c 'cp "$1" "${1%_go.mod}go.mod"' sh {} \;
	mv "$TOOLS/go.partial" "$TOOLS/go"
	hash -r
}

is_echarts() {
	[ -f "$1" ] || return 1
	if have sha256sum; then sum=$(sha256sum <"$1"); else sum=$(shasum -a 256 <"$1"); fi
	[ "${sum%% *}" = "$echarts_sha256" ]
}

setup_echarts() {
	is_echarts "$echarts_file" && return
	have npm || apt_install "npm, which fetches the chart library" npm ca-certificates
	say "fetching ECharts $echarts_version"
	(cd "$scratch" && npm pack --loglevel error "echarts@$echarts_version" >/dev/null) ||
		fail "npm cannot fetch echarts@$echarts_version; copy that package's dist/echarts.min.js to $echarts_file"
	tar -xzf "$scratch/echarts-$echarts_version.tgz" -C "$scratch" package/dist/echarts.min.js
	is_echarts "$scratch/package/dist/echarts.min.js" || fail "the ECharts that npm fetched has the wrong checksum, and was not used"
	cp "$scratch/package/dist/echarts.min.js" "$echarts_file"
}

# headroom itself is the judge of whether an LLVM will do.
setup_llvm() {
	bin/headroom doctor >/dev/null 2>&1 && return
	[ -z "${HEADROOM_CLANG:-}" ] || { bin/headroom doctor; return; }
	wanted="clang and opt, version 16 or newer (Fedora: dnf install clang llvm; Arch: pacman -S clang llvm; macOS: brew install llvm)"
	need_apt "$wanted"
	for version in $llvm_versions; do
		if apt-cache show "clang-$version" "llvm-$version" 2>/dev/null | grep -q "^Package: clang-$version\$"; then
			apt_install "$wanted" "clang-$version" "llvm-$version" libc6-dev g++
			bin/headroom doctor >/dev/null
			return
		fi
	done
	fail "this release has no LLVM 16 or newer, which Debian 12 and Ubuntu 24.04 have; add LLVM's own apt repository, then run make again"
}

# python_install PACKAGE... adds packages to the environment in $TOOLS/jupyter, which it makes if need be.
python_install() {
	home=$TOOLS/jupyter
	say "installing $* into $home"
	for conda in micromamba mamba conda; do
		if have $conda && [ ! -f "$home/pyvenv.cfg" ]; then
			if [ -d "$home/conda-meta" ]; then verb=install; else verb=create; fi
			$conda $verb -y -q -p "$home" --override-channels -c conda-forge python=3.12 "$@" >/dev/null
			return
		fi
	done
	python3 -c 'import ensurepip' 2>/dev/null || apt_install "Python 3 with venv, or micromamba" python3-venv ca-certificates
	[ -x "$home/bin/pip" ] || python3 -m venv "$home"
	"$home/bin/python" -m pip install -q "$@"
}

# python_packages PACKAGE... takes packages whose modules have the same names.
python_packages() {
	"$TOOLS/jupyter/bin/python" -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" 2>/dev/null ||
		python_install "$@"
}

# Building the linter takes minutes, so conda-forge's is taken where it can be.
setup_linter() {
	home=$TOOLS/golangci-lint-$linter_version
	if [ ! -x "$home/bin/golangci-lint" ]; then
		say "installing golangci-lint $linter_version into $home"
		{ have micromamba && micromamba create -y -q -p "$home" --override-channels -c conda-forge "golangci-lint=$linter_version" >/dev/null; } ||
			GOBIN=$home/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$linter_version"
	fi
	mkdir -p "$TOOLS/bin"
	ln -sf "$home/bin/golangci-lint" "$TOOLS/bin/golangci-lint"
}

setup_goreleaser() {
	have goreleaser && return
	say "building goreleaser $goreleaser_version into $TOOLS/bin"
	GOBIN=$TOOLS/bin go install "github.com/goreleaser/goreleaser/v2@v$goreleaser_version"
}

setup_browser() {
	have chromium || have chromium-browser || have google-chrome || apt_install "Chromium or Chrome" chromium
}

llvm_version() { bin/headroom doctor --json | sed -n 's/.*clang version \([0-9]*\).*/\1/p'; }

# The tests of Fortran need the flang of the LLVM in use.
setup_fortran() {
	version=$(llvm_version)
	have "flang-new-$version" || have "flang-$version" || apt_install "flang $version" "flang-$version"
}

# plan --verify, and so its tests, link the OpenMP runtime of the LLVM in use.
setup_openmp() {
	clang=$(bin/headroom doctor --json | sed -n 's/.*clang version .* at \([^"]*\)".*/\1/p')
	printf '#include <omp.h>\nint main(void) { return omp_get_thread_num(); }\n' |
		"$clang" -fopenmp -x c - -o "$scratch/openmp" 2>/dev/null ||
		apt_install "LLVM's OpenMP runtime (Fedora: dnf install libomp-devel; Arch: pacman -S openmp)" "libomp-$(llvm_version)-dev"
}

setup_latex() {
	have pdflatex && kpsewhich pgf.sty booktabs.sty lmodern.sty >/dev/null && return
	apt_install "pdflatex with pgf, booktabs and lmodern" texlive-latex-recommended texlive-pictures lmodern
}

for thing in "$@"; do
	case $thing in
	go | echarts | llvm | linter | goreleaser | browser | latex | fortran | openmp) "setup_$thing" ;;
	jupyter) python_packages jupyterlab ;;
	jupyter-tests) python_packages nbconvert papermill jupyter_kernel_test ipykernel ;;
	valgrind) have valgrind && have cc || apt_install "valgrind and a C compiler" valgrind gcc ;;
	slurm) [ -x /usr/sbin/slurmctld ] && [ -x /usr/sbin/slurmd ] || apt_install "Slurm and MUNGE" slurm-wlm ;;
	python) have python3 || apt_install "Python 3" python3 ;;
	*) fail "there is no way to set up $thing" ;;
	esac
done

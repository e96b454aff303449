#!/bin/sh
# Makes what a release needs and the repository lacks: the chart library, the compilers' names and the shells' completions.
set -eu

stage=.tools/release
sh scripts/setup.sh echarts
rm -rf $stage
mkdir -p $stage/completions
CGO_ENABLED=0 go build -trimpath -o $stage/headroom .
for name in cc c++ fc; do ln -s headroom $stage/headroom-$name; done
$stage/headroom completion bash >$stage/completions/headroom.bash
$stage/headroom completion zsh >$stage/completions/_headroom
$stage/headroom completion fish >$stage/completions/headroom.fish

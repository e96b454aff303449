# The release archives. make release builds them in dist/, and publishes nothing.
version: 2
project_name: headroom

before:
  hooks:
    - sh scripts/stage-release.sh

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/headroom/headroom/kernel/command.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - NOTICES.txt
      - README.md
      - docs
      - notebooks/*.ipynb
      - src: .tools/release/headroom-*
        strip_parent: true
      - src: .tools/release/completions/*
        dst: completions
        strip_parent: true

snapshot:
  version_template: "{{ .Version }}-{{ .ShortCommit }}"

changelog:
  disable: true

# .ci/release-check tries this configuration with a snapshot for the current platform.
version: 2
project_name: enidrift

builds:
  - main: ./cmd/enidrift
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/enidrift/enidrift/internal/app.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE*
      - README*
      - docs
      - deploy

checksum:
  name_template: checksums.txt

release:
  draft: true

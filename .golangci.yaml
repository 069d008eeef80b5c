version: "2"

run:
  build-tags: [e2e, deploy, browser]
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    rules:
      # Test cases read as sentences when the harness needs no prefix.
      - path: _test\.go
        source: internal/testing/audittest
        text: dot imports
      - path: internal/testing/audittest/
        text: should have comment

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

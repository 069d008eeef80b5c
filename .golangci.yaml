version: "2"

run:
  build-tags: [e2e, deploy]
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

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"

run:
  build-tags: [bench, soak]
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - wastedassign
  settings:
    depguard:
      rules:
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: labeltrail/internal/, desc: "services import the settings, and not the other way round"}
          allow: [labeltrail/internal/access, labeltrail/internal/github, labeltrail/internal/gitlab, labeltrail/internal/provider, labeltrail/internal/timeline, labeltrail/internal/when]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Unchecked Close, Flush, Remove and fmt.Fprint.
      - std-error-handling
    rules:
      # A deferred Rollback fails harmlessly after Commit. The preset lacks it.
      - linters: [errcheck]
        source: '^\s*defer \w+\.Rollback\('

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

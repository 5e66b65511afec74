version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      # Test helpers close bodies in t.Cleanup, which the linter cannot follow.
      - path: _test\.go
        linters: [bodyclose]
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    # Imports run one way: api → service → separation, and service → storage.
    depguard:
      rules:
        separation:
          files: ["**/separation/**", "!**/_gen/**", "!$test"]
          deny:
            - { pkg: net, desc: separation is a plain library with no network }
            - { pkg: database/sql, desc: separation is a plain library with no SQL }
            - { pkg: os$, desc: separation is a plain library with no files }
            - { pkg: github.com/prometheus, desc: metrics belong to service }
            - { pkg: github.com/unmix-dev/unmix/api, desc: imports run towards separation }
            - { pkg: github.com/unmix-dev/unmix/service, desc: imports run towards separation }
            - { pkg: github.com/unmix-dev/unmix/storage, desc: imports run towards separation }
            - { pkg: github.com/unmix-dev/unmix/internal, desc: imports run towards separation }
        storage:
          files: ["**/storage/**", "!$test"]
          deny:
            - { pkg: github.com/unmix-dev/unmix/api, desc: service calls storage }
            - { pkg: github.com/unmix-dev/unmix/service, desc: service calls storage }
            - { pkg: github.com/unmix-dev/unmix/internal/cli, desc: the command line is the top layer }
        service:
          files: ["**/service/**", "!$test"]
          deny:
            - { pkg: net/http, desc: HTTP belongs to api }
            - { pkg: github.com/unmix-dev/unmix/api, desc: api calls service }
            - { pkg: github.com/unmix-dev/unmix/internal/cli, desc: the command line is the top layer }
        api:
          files: ["**/api/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: SQL belongs to storage }
            - { pkg: github.com/unmix-dev/unmix/internal/cli, desc: the command line is the top layer }
        shared:
          files: ["**/internal/analysis/**", "**/internal/format/**", "**/internal/plot/**", "!$test"]
          deny:
            - { pkg: github.com/unmix-dev/unmix/api, desc: the API and the command line both build on this package }
            - { pkg: github.com/unmix-dev/unmix/service, desc: the API and the command line both build on this package }
            - { pkg: github.com/unmix-dev/unmix/storage, desc: the API and the command line both build on this package }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true

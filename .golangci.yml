version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # Imports point down the tree; docs/architecture.md gives the reasons.
    depguard:
      rules:
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: errand/internal/core, desc: "base may not import core"}
            - {pkg: errand/internal/records, desc: "base may not import records"}
            - {pkg: errand/internal/functions, desc: "base may not import functions"}
            - {pkg: errand/internal/research, desc: "base may not import research"}
            - {pkg: errand/internal/desk, desc: "base may not import desk"}
            - {pkg: errand/internal/transport, desc: "base may not import transport"}
            - {pkg: errand/internal/app, desc: "base may not import app"}
        core:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - {pkg: errand/internal/records, desc: "core may not import records"}
            - {pkg: errand/internal/functions, desc: "core may not import functions"}
            - {pkg: errand/internal/research, desc: "core may not import research"}
            - {pkg: errand/internal/desk, desc: "core may not import desk"}
            - {pkg: errand/internal/transport, desc: "core may not import transport"}
            - {pkg: errand/internal/app, desc: "core may not import app"}
        records:
          files: ["**/internal/records/**", "!$test"]
          deny:
            - {pkg: errand/internal/functions, desc: "records may not import functions"}
            - {pkg: errand/internal/research, desc: "records may not import research"}
            - {pkg: errand/internal/desk, desc: "records may not import desk"}
            - {pkg: errand/internal/transport, desc: "records may not import transport"}
            - {pkg: errand/internal/app, desc: "records may not import app"}
        functions:
          files: ["**/internal/functions/**", "!$test"]
          deny:
            - {pkg: errand/internal/records, desc: "functions may not import records"}
            - {pkg: errand/internal/research, desc: "functions may not import research"}
            - {pkg: errand/internal/desk, desc: "functions may not import desk"}
            - {pkg: errand/internal/transport, desc: "functions may not import transport"}
            - {pkg: errand/internal/app, desc: "functions may not import app"}
        research:
          files: ["**/internal/research/**", "!$test"]
          deny:
            - {pkg: errand/internal/functions, desc: "research may not import functions"}
            - {pkg: errand/internal/desk, desc: "research may not import desk"}
            - {pkg: errand/internal/transport, desc: "research may not import transport"}
            - {pkg: errand/internal/app, desc: "research may not import app"}
        desk:
          files: ["**/internal/desk/**", "!$test"]
          deny:
            - {pkg: errand/internal/transport, desc: "desk may not import transport"}
            - {pkg: errand/internal/app, desc: "desk may not import app"}
        transport:
          files: ["**/internal/transport/**", "!$test"]
          deny:
            - {pkg: errand/internal/app, desc: "transport may not import app"}
    staticcheck:
      # Some error messages are whole sentences that the API promises.
      checks: ["all", "-ST1000", "-ST1003", "-ST1005", "-ST1020", "-ST1021", "-ST1022"]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

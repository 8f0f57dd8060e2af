version: "2"

linters:
  default: standard
  disable:
    - govet # CI runs go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Rows).Close # Rows.Err reports it, and rowserrcheck insists on that
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, less QF1001: a negated condition often reads better whole.
      checks: [all, -QF1001, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    # Imports run one way: surface → discovery, assistant, workspace → people → core.
    # Tests may cross these lines, to use the real adapters.
    depguard:
      rules:
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow: [parley/internal/core/, parley/internal/testenv]
          deny:
            - {pkg: parley/, desc: core imports no other group}
        people:
          files: ["**/internal/people/**", "!$test"]
          list-mode: lax
          allow: [parley/internal/core/, parley/internal/people/]
          deny:
            - {pkg: parley/, desc: people imports only core}
        discovery:
          files: ["**/internal/discovery/**", "!$test", "!**/modeltier/scripted/**"]
          list-mode: lax
          allow: [parley/internal/core/, parley/internal/people/, parley/internal/discovery/]
          deny: &middle
            - {pkg: parley/, desc: "import only core and people; meet the rest through an event, a skill or an interface"}
        assistant:
          files: ["**/internal/assistant/**", "!$test"]
          list-mode: lax
          allow: [parley/internal/core/, parley/internal/people/, parley/internal/assistant/]
          deny: *middle
        workspace:
          files: ["**/internal/workspace/**", "!$test"]
          list-mode: lax
          allow: [parley/internal/core/, parley/internal/people/, parley/internal/workspace/]
          deny: *middle
        adapter:
          files: ["**/internal/adapter/**", "!$test"]
          deny:
            - {pkg: parley/internal/app, desc: app plugs adapters in}
            - {pkg: parley/internal/surface/, desc: adapters know no surface}
        surface:
          files: ["**/internal/surface/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: surfaces hold no SQL}
            - {pkg: github.com/jackc/pgx, desc: surfaces hold no SQL}
            - {pkg: modernc.org/sqlite, desc: surfaces hold no SQL}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

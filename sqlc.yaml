# One set of queries serves both databases. Each package has its own.
version: "2"
sql:
  - &shared
    engine: postgresql
    schema:
      - internal/core/store/migrations/0001_core.sql
      - internal/core/store/migrations/0002_accounts.sql
      - internal/core/store/migrations/0003_networks.sql
      - internal/core/store/migrations/0004_discovery.sql
      - internal/core/store/migrations/0005_search.postgres.sql
      - internal/core/store/migrations/0006_safety.sql
      - internal/core/store/migrations/0007_model.sql
      - internal/core/store/migrations/0008_chat.sql
      - internal/core/store/migrations/0009_memory.sql
      - internal/core/store/migrations/0010_connections.sql
      - internal/core/store/migrations/0011_channels.sql
      - internal/core/store/migrations/0012_rooms.sql
      - internal/core/store/migrations/0013_documents.sql
      - internal/core/store/migrations/0014_dispatch.sql
      - internal/core/store/migrations/0015_bureaus.sql
      - internal/core/store/migrations/0016_declared.sql
      - internal/core/store/migrations/0018_drift.sql
      - internal/core/store/migrations/0019_judging.sql
      - internal/core/store/migrations/0020_negotiator.sql
      - internal/core/store/migrations/0021_enrichment.sql
      - internal/core/store/migrations/0022_introducers.sql
      - internal/core/store/migrations/0023_radar.sql
      - internal/core/store/migrations/0024_contacts.sql
      - internal/core/store/migrations/0025_calendars.sql
      - internal/core/store/migrations/0026_mail.sql
      - internal/core/store/migrations/0027_oauth.sql
      - internal/core/store/migrations/0028_a2a.sql
      - internal/core/store/migrations/0029_cluster.postgres.sql
      - internal/core/store/migrations/0030_turn_ordinals.sql
      - internal/core/store/migrations/0032_retention.sql
      - internal/core/store/migrations/0033_streams.sql
      - internal/core/store/migrations/0034_address_status.sql
    queries: internal/core/bus/queries.sql
    gen: {go: {out: internal/core/bus/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/assistant/chat/queries.sql
    gen: {go: {out: internal/assistant/chat/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/acl/queries.sql
    gen: {go: {out: internal/core/acl/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/conversation/queries.sql
    gen: {go: {out: internal/core/conversation/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/model/queries.sql
    gen: {go: {out: internal/core/model/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/skill/queries.sql
    gen: {go: {out: internal/core/skill/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/task/queries.sql
    gen: {go: {out: internal/core/task/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/assistant/channel/queries.sql
    gen: {go: {out: internal/assistant/channel/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/dashboard/queries.sql
    gen: {go: {out: internal/discovery/dashboard/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/enrolment/queries.sql
    gen: {go: {out: internal/discovery/enrolment/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/intent/queries.sql
    gen: {go: {out: internal/discovery/intent/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/match/queries.sql
    gen: {go: {out: internal/discovery/match/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/negotiation/queries.sql
    gen: {go: {out: internal/discovery/negotiation/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/opportunity/queries.sql
    gen: {go: {out: internal/discovery/opportunity/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/question/queries.sql
    gen: {go: {out: internal/discovery/question/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/account/queries.sql
    gen: {go: {out: internal/people/account/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/agent/queries.sql
    gen: {go: {out: internal/people/agent/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/credential/queries.sql
    gen: {go: {out: internal/people/credential/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/direct/queries.sql
    gen: {go: {out: internal/people/direct/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/emblem/queries.sql
    gen: {go: {out: internal/people/emblem/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/network/queries.sql
    gen: {go: {out: internal/people/network/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/profile/queries.sql
    gen: {go: {out: internal/people/profile/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/safety/queries.sql
    gen: {go: {out: internal/people/safety/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/assistant/memory/queries.sql
    gen: {go: {out: internal/assistant/memory/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/assistant/connection/queries.sql
    gen: {go: {out: internal/assistant/connection/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/assistant/schedule/queries.sql
    gen: {go: {out: internal/assistant/schedule/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/room/queries.sql
    gen: {go: {out: internal/workspace/room/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/document/queries.sql
    gen: {go: {out: internal/workspace/document/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/dispatch/queries.sql
    gen: {go: {out: internal/workspace/dispatch/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/declared/queries.sql
    gen: {go: {out: internal/workspace/declared/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/constructor/queries.sql
    gen: {go: {out: internal/workspace/constructor/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/bureau/queries.sql
    gen: {go: {out: internal/workspace/bureau/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/drift/queries.sql
    gen: {go: {out: internal/discovery/drift/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/notebook/queries.sql
    gen: {go: {out: internal/discovery/notebook/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/notice/queries.sql
    gen: {go: {out: internal/discovery/notice/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/pool/queries.sql
    gen: {go: {out: internal/discovery/pool/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/radar/queries.sql
    gen: {go: {out: internal/discovery/radar/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/calendar/queries.sql
    gen: {go: {out: internal/people/calendar/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/contact/queries.sql
    gen: {go: {out: internal/people/contact/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/grant/queries.sql
    gen: {go: {out: internal/people/grant/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/invitation/queries.sql
    gen: {go: {out: internal/people/invitation/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/mailbox/queries.sql
    gen: {go: {out: internal/people/mailbox/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/outbox/queries.sql
    gen: {go: {out: internal/people/outbox/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/discovery/checkin/queries.sql
    gen: {go: {out: internal/discovery/checkin/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/people/oauth/queries.sql
    gen: {go: {out: internal/people/oauth/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/errand/queries.sql
    gen: {go: {out: internal/core/errand/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/core/throttle/queries.sql
    gen: {go: {out: internal/core/throttle/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}
  - <<: *shared
    queries: internal/workspace/retention/queries.sql
    gen: {go: {out: internal/workspace/retention/internal/query, package: query, omit_unused_structs: true, omit_sqlc_version: true}}

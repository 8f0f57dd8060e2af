-- +goose Up
-- What makes a network an event network.
CREATE TABLE network_events (
    network_id TEXT PRIMARY KEY REFERENCES networks (id) ON DELETE CASCADE,
    starts_on  TEXT NOT NULL, -- 2027-03-01, in its time zone
    ends_on    TEXT NOT NULL, -- its last day
    timezone   TEXT NOT NULL,
    place      TEXT NOT NULL,
    themes     TEXT NOT NULL -- JSON
);

-- Where an event's schedule comes from. It is its person's credential, and goes with their account.
CREATE TABLE calendars (
    network_id TEXT PRIMARY KEY REFERENCES network_events (network_id) ON DELETE CASCADE,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    label      TEXT NOT NULL, -- a feed's host, or the id of a Google calendar
    sealed     TEXT NOT NULL, -- a feed's address
    request_id TEXT NOT NULL DEFAULT '', -- of the one sync whose result counts
    asked_at   BIGINT NOT NULL DEFAULT 0, -- zero once that has ended
    due_at     BIGINT NOT NULL DEFAULT 0, -- zero after the event
    synced_at  BIGINT NOT NULL DEFAULT 0,
    problem    TEXT NOT NULL DEFAULT '', -- why the last sync failed
    left_out   TEXT NOT NULL DEFAULT '{}' -- JSON: how many entries, by reason
);
CREATE INDEX calendars_user ON calendars (user_id);
CREATE INDEX calendars_due ON calendars (due_at);

CREATE TABLE event_sessions (
    network_id  TEXT NOT NULL REFERENCES calendars (network_id) ON DELETE CASCADE,
    id          TEXT NOT NULL, -- the same in every sync
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    location    TEXT NOT NULL,
    starts_at   BIGINT NOT NULL,
    ends_at     BIGINT NOT NULL,
    all_day     BOOLEAN NOT NULL,
    model       TEXT NOT NULL,
    vector      BYTEA, -- NULL without an encoder
    PRIMARY KEY (network_id, id)
);
CREATE INDEX event_sessions_time ON event_sessions (network_id, starts_at);

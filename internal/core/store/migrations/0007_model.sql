-- +goose Up
CREATE TABLE model_usage (
    user_id           TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    day               TEXT NOT NULL, -- in UTC, as 2026-12-25
    purpose           TEXT NOT NULL,
    calls             BIGINT NOT NULL,
    estimated_calls   BIGINT NOT NULL,
    prompt_tokens     BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost              DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (user_id, day, purpose)
);
CREATE INDEX model_usage_day ON model_usage (day);

-- The whole server's use, which includes Parley's own and outlives an account.
CREATE TABLE model_totals (
    day               TEXT NOT NULL,
    purpose           TEXT NOT NULL,
    calls             BIGINT NOT NULL,
    estimated_calls   BIGINT NOT NULL,
    prompt_tokens     BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost              DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, purpose)
);

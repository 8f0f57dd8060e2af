-- +goose Up
-- A day that has been observed. Its rows never change.
CREATE TABLE drift_runs (
    day        TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL
);

CREATE TABLE drift_centroids (
    network_id TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    corpus     TEXT NOT NULL,
    model      TEXT NOT NULL,
    day        TEXT NOT NULL REFERENCES drift_runs (day),
    people     BIGINT NOT NULL,
    drift      DOUBLE PRECISION, -- NULL for the first of its model
    centroid   TEXT NOT NULL, -- JSON
    PRIMARY KEY (network_id, corpus, model, day)
);
CREATE INDEX drift_centroids_day ON drift_centroids (day);

-- first_id < second_id.
CREATE TABLE drift_yields (
    day           TEXT NOT NULL REFERENCES drift_runs (day),
    first_id      TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    second_id     TEXT NOT NULL REFERENCES networks (id) ON DELETE CASCADE,
    opportunities BIGINT NOT NULL,
    yield         DOUBLE PRECISION NOT NULL,
    change        DOUBLE PRECISION, -- NULL if the day before has no row
    PRIMARY KEY (day, first_id, second_id)
);
CREATE INDEX drift_yields_first ON drift_yields (first_id);
CREATE INDEX drift_yields_second ON drift_yields (second_id);

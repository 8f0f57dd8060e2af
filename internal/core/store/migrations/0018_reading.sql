-- +goose Up
-- Where it was drawn from, if it was not typed, and as JSON what a model found in it.
ALTER TABLE intents ADD COLUMN source_type TEXT NOT NULL DEFAULT '';
ALTER TABLE intents ADD COLUMN source_title TEXT NOT NULL DEFAULT '';
ALTER TABLE intents ADD COLUMN finding TEXT NOT NULL DEFAULT '';
ALTER TABLE intent_proposals ADD COLUMN source_type TEXT NOT NULL DEFAULT '';
ALTER TABLE intent_proposals ADD COLUMN source_title TEXT NOT NULL DEFAULT '';
ALTER TABLE intent_proposals ADD COLUMN finding TEXT NOT NULL DEFAULT '';

-- Why a model put it there. It is empty if the local tier or its person did.
ALTER TABLE intent_networks ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- That of the intent when it was asked.
ALTER TABLE questions ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';

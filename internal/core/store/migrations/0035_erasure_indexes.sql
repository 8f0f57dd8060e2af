-- +goose Up
-- Without these, erasing an account reads a whole table for its user, and again for each of its intents and agents.
CREATE INDEX near_misses_intent ON near_misses (intent_id);
CREATE INDEX near_misses_candidate ON near_misses (candidate_id);
CREATE INDEX runtime_bindings_agent ON runtime_bindings (agent_id);
CREATE INDEX invitations_inviter ON invitations (invited_by);

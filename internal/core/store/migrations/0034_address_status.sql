-- +goose Up
-- An account.AddressStatus: whether the account's holder is known to read the mailbox.
ALTER TABLE users ADD COLUMN address_status TEXT NOT NULL DEFAULT 'stated';
UPDATE users SET address_status = 'confirmed' WHERE vouched;

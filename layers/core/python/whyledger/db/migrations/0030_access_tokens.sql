-- Personal access tokens, and proposals that a member makes.

CREATE TABLE access_tokens (
    token_id    uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id     text NOT NULL,
    name        text NOT NULL,
    digest      bytea NOT NULL UNIQUE,  -- SHA-256; the token itself is never stored
    ending      text NOT NULL,          -- its last characters, to tell it from another
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at  timestamptz,
    used_at     timestamptz
);
CREATE INDEX access_tokens_by_user ON access_tokens (user_id);

ALTER TABLE proposals
    DROP CONSTRAINT IF EXISTS memory_proposals_found_in_check,
    DROP CONSTRAINT proposals_found_by_check,
    ADD proposed_by text,
    ADD dismissed_by text;

ALTER TABLE access_tokens ALTER digest SET STATISTICS 0;
CALL stop_sampling_text();

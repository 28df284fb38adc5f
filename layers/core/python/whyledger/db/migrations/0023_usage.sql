-- The tokens that one piece of work used: a turn, a draft, a job of memory's.
CREATE TABLE token_usage (
    usage_id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),   -- gaps in a count would show chats
    project_id        uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    private_to        text,                                         -- null for the project's own work
    session_id        uuid REFERENCES sessions ON DELETE CASCADE,   -- private work goes with its session
    asked_in          uuid REFERENCES sessions ON DELETE SET NULL,  -- shared work outlives it
    purpose           text NOT NULL CHECK (purpose IN ('chat', 'research', 'drafts', 'memory')),
    calls             integer NOT NULL,
    input_tokens      bigint NOT NULL,
    cached_tokens     bigint NOT NULL,
    output_tokens     bigint NOT NULL,
    unmeasured_calls  integer NOT NULL,
    CHECK (CASE WHEN private_to IS NULL THEN session_id ELSE asked_in END IS NULL)
);
CREATE INDEX ON token_usage (project_id);
CREATE INDEX ON token_usage (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX ON token_usage (asked_in) WHERE asked_in IS NOT NULL;

CALL stop_sampling_text();

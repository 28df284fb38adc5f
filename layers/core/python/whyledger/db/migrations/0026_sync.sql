ALTER TABLE publications
    ADD remote_id  text,   -- Jira's id, which an issue keeps when a move changes its key
    ADD first_key  text,   -- the key that it had before its first move
    ADD remote     jsonb,  -- what the latest sync found
    ADD sent_by    text,   -- who last sent the artifact, whole or not; scheduled syncs act as them
    ADD synced_at  timestamptz NOT NULL DEFAULT now();  -- when a sync was last begun

CREATE INDEX publications_to_sync ON publications (synced_at)
    WHERE current AND external_id IS NOT NULL;

CALL stop_sampling_text();

ALTER TABLE publications
    ADD remote_id  text,   -- Jira's id, which an issue keeps when a move changes its key
    ADD first_key  text,   -- the key that it had before its first move
    ADD remote     jsonb,  -- what the latest sync found
    ADD sent_by    text,   -- who last sent the artifact, whole or not; scheduled syncs act as them
    ADD synced_at  timestamptz NOT NULL DEFAULT now();  -- when a sync was last begun

CREATE INDEX publications_to_sync ON publications (synced_at)
    WHERE current AND external_id IS NOT NULL;

-- What an artifact's issues held when they were adopted or pulled, beyond its Markdown.
--   part:  a mention, an image or the like, which the text names by its key
--   block: what is sent in place of one block of one issue, while that block is unedited
--   field: a summary, description or estimate, by its hash
CREATE TABLE issue_originals (
    artifact_id uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    kind        text NOT NULL CHECK (kind IN ('part', 'block', 'field')),
    item_id     text NOT NULL,  -- empty but for a block
    key         text NOT NULL,
    value       jsonb NOT NULL,
    PRIMARY KEY (artifact_id, kind, item_id, key)
);

CALL stop_sampling_text();

-- Proposals belong to sources, and a confirmed one keeps its origin.

ALTER TABLE memory_proposals RENAME TO proposals;
ALTER INDEX memory_proposals_pkey RENAME TO proposals_pkey;
ALTER TABLE proposals
    DROP CONSTRAINT memory_proposals_status_check,
    ADD CHECK (status IN ('open', 'confirmed', 'dismissed', 'erased')),
    ADD source_id         uuid REFERENCES sources ON DELETE CASCADE,
    ADD title             text,  -- of its artifact; a source has its own
    ADD found_by          text NOT NULL DEFAULT 'model'
        CHECK (found_by IN ('label', 'model', 'person')),
    ADD standing          text NOT NULL DEFAULT 'accepted'  -- as its source has it
        CHECK (standing IN ('accepted', 'undecided', 'superseded', 'rejected', 'dropped')),
    ADD turn_ids          uuid[] NOT NULL DEFAULT '{}',  -- every turn that it has words from
    ADD rejected_options  text[] NOT NULL DEFAULT '{}',
    ADD dissent           jsonb NOT NULL DEFAULT '[]',
    ADD scope             text,
    ADD tags              text[] NOT NULL DEFAULT '{}',
    ADD has_own_date      boolean NOT NULL DEFAULT false,  -- otherwise it has its turn's
    ADD decided_at        timestamptz,
    ADD decided_by        text,
    ADD decider_turn_id   uuid,   -- whose speaker decided, so that a corrected name reaches it
    ADD record            jsonb,  -- how other records name it, and which of them it names
    ADD repeats_id        uuid,   -- these two name a decision or another proposal
    ADD replaces_id       uuid,
    ADD edits             jsonb NOT NULL DEFAULT '{}';  -- a person's, which outlast a new version
CREATE INDEX proposals_by_source ON proposals (source_id);
CREATE INDEX proposals_by_decision ON proposals (decision_id);

UPDATE proposals p SET
    turn_ids = array_remove(ARRAY[turn_id, reason_turn_id], NULL),
    decider_turn_id = turn_id,
    source_id = (SELECT source_id FROM source_turns t WHERE t.turn_id = p.turn_id LIMIT 1),
    title = (SELECT title FROM artifacts a WHERE a.artifact_id = p.artifact_id),
    has_own_date = artifact_id IS NOT NULL,
    decided_at = CASE WHEN artifact_id IS NOT NULL THEN created_at END;

ALTER TABLE sources ADD UNIQUE (source_id, number, title);

-- The key carries a corrected title here, so the ledger need not read sources.
CREATE TABLE decision_origins (
    decision_id  uuid PRIMARY KEY REFERENCES decisions ON DELETE CASCADE,
    source_id    uuid NOT NULL,
    number       integer NOT NULL,
    title        text NOT NULL,
    version      integer NOT NULL,
    turn_id      uuid NOT NULL REFERENCES search_items ON DELETE CASCADE,
    turn_ids     uuid[] NOT NULL,  -- every turn that it has words from
    quote        text NOT NULL,
    dissent      jsonb NOT NULL DEFAULT '[]',
    FOREIGN KEY (source_id, number, title) REFERENCES sources (source_id, number, title)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE INDEX origins_by_source ON decision_origins (source_id);
CREATE INDEX origins_by_turn ON decision_origins (turn_id);

INSERT INTO decision_origins (decision_id, source_id, number, title, version, turn_id, turn_ids, quote)
SELECT decision_id, source_id, s.number, s.title, s.version, turn_id, turn_ids, quote
FROM proposals JOIN sources s USING (source_id) JOIN decisions d USING (decision_id)
WHERE d.status <> 'erased' ON CONFLICT DO NOTHING;

CALL stop_sampling_text();

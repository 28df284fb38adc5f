ALTER TABLE publications
    ADD ticket jsonb NOT NULL DEFAULT '{}',  -- its labels, links, comment and follow-up
    DROP CONSTRAINT publications_state_check,
    ADD CONSTRAINT publications_state_check CHECK (state IN (
        'pending', 'sending', 'unknown', 'failed', 'stopped', 'published', 'kept', 'removed',
        'followed')),
    DROP CONSTRAINT publications_answer_check,
    ADD CONSTRAINT publications_answer_check CHECK (answer IN (
        'create', 'overwrite', 'keep', 'comment', 'follow_up', 'reopen'));

-- How many issues have had their links seen to, once all the items are sent.
ALTER TABLE publish_attempts ADD linked integer NOT NULL DEFAULT 0;

CALL stop_sampling_text();

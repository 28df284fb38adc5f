-- A reply asks one question. Others wait, and any that is unanswered can be asked again.
ALTER TABLE turn_options
    ADD asked jsonb,                             -- the question that its choice answers, as parts
    ADD listed boolean NOT NULL DEFAULT false,   -- a control on one item of a list
    ADD held boolean NOT NULL DEFAULT false;     -- its own reply had no room for it
CREATE INDEX options_by_choice ON turn_options (choice_id);

-- A missing reason is asked for once.
CREATE INDEX requests_for_reasons ON session_events (session_id, seq)
    WHERE body ->> 'type' = 'reasons';

CALL stop_sampling_text();

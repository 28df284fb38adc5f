-- What a document covers, what each version was written from, and the answers to questions.

ALTER TABLE artifacts
    ADD tags   text[] NOT NULL DEFAULT '{}',
    ADD since  timestamptz,  -- where a status update begins
    DROP CONSTRAINT artifacts_artifact_type_check,
    ADD CHECK (artifact_type IN (
        'prd', 'technical_spec', 'user_stories', 'research_summary', 'epic', 'general',
        'decision_log', 'status_update'));

CREATE TABLE artifact_seen (
    artifact_id  uuid NOT NULL,
    version      integer NOT NULL,
    change_num   bigint NOT NULL,                  -- the project's, when the text was written
    in_force     integer[] NOT NULL,               -- the numbers of the decisions that it covered
    ended        integer[] NOT NULL DEFAULT '{}',  -- those that it was to tell of as past
    kept         jsonb NOT NULL DEFAULT '{}',      -- by number, the change_num that the PM accepted
    generated    jsonb NOT NULL DEFAULT '[]',      -- a report's lines, without the PM's edits
    PRIMARY KEY (artifact_id, version),
    FOREIGN KEY (artifact_id, version) REFERENCES artifact_versions ON DELETE CASCADE
);
-- No earlier writer was given an answer, so every answer is news to these texts.
INSERT INTO artifact_seen (artifact_id, version, change_num, in_force)
SELECT artifact_id, v.version, 0, ARRAY(
    SELECT number FROM decisions d
    WHERE d.project_id = a.project_id AND (
        number <= v.seen_decision OR v.version = a.version AND decision_id = ANY(kept_decisions))
    ORDER BY number)
FROM artifact_versions v JOIN artifacts a USING (artifact_id);
ALTER TABLE artifacts DROP seen_decision, DROP kept_decisions;
ALTER TABLE artifact_versions DROP seen_decision;

ALTER TABLE questions
    ADD tags         text[] NOT NULL DEFAULT '{}',
    ADD answer       text,
    ADD decision_id  uuid REFERENCES decisions ON DELETE SET NULL;  -- the one that answers it
CREATE INDEX questions_by_decision ON questions (decision_id);
UPDATE questions q SET answer = (
    SELECT nullif(btrim(reasoning), '') FROM project_ledger
    WHERE subject_id = question_id AND action = 'resolved' ORDER BY position DESC LIMIT 1)
WHERE NOT open;
-- A choice that settled a question left its decision's reference as the answer.
UPDATE questions q SET answer = NULL, decision_id = d.decision_id FROM decisions d
WHERE d.project_id = q.project_id AND q.answer = 'D-' || d.number;

CALL stop_sampling_text();

-- A project owns its decisions, questions, artifacts and their runs. A row says who acted, and a
-- session that it names is only where that happened.

ALTER TABLE projects RENAME user_id TO created_by;

CREATE TABLE project_members (
    project_id  uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id     text NOT NULL,
    role        text NOT NULL CHECK (role IN ('viewer', 'reviewer', 'editor', 'owner')),
    joined_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (user_id, project_id)
);
CREATE INDEX members_by_project ON project_members (project_id);
INSERT INTO project_members SELECT project_id, created_by, 'owner', created_at FROM projects;

CREATE OR REPLACE FUNCTION projects_behind() RETURNS TABLE (user_id text, project_id uuid)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT p.created_by, p.project_id FROM projects p WHERE remembered_change < change_num
    UNION ALL SELECT s.user_id, s.project_id FROM turns t,
        LATERAL (SELECT * FROM sessions WHERE session_id = t.session_id LIMIT 1) s
    WHERE finished_at IS NOT NULL AND NOT remembered;
END $$;

ALTER TABLE sessions
    DROP seen_change,
    DROP CONSTRAINT sessions_project_id_fkey,
    ADD FOREIGN KEY (project_id) REFERENCES projects ON DELETE CASCADE;
UPDATE sessions SET stm_snapshot = stm_snapshot - 'decisions' - 'questions' - 'artifacts';

ALTER TABLE decisions RENAME user_id TO recorded_by;
DROP INDEX decisions_by_user;
CREATE INDEX decisions_by_day ON decisions (project_id, decided_at);
ALTER TABLE decisions
    ADD decided_by       text,
    ADD version          integer NOT NULL DEFAULT 1,  -- rises with each amendment
    ADD summary_version  integer NOT NULL DEFAULT 1,  -- the first version with today's summary
    ADD changed_in       bigint,  -- the change_num of its latest new status or summary
    DROP CONSTRAINT decisions_project_id_fkey,
    ADD FOREIGN KEY (project_id) REFERENCES projects ON DELETE CASCADE;

UPDATE decisions SET changed_in = change_num;
ALTER TABLE decisions ALTER changed_in SET NOT NULL;

ALTER TABLE questions
    ADD asked_by text,
    ALTER session_id DROP NOT NULL,
    DROP CONSTRAINT questions_session_id_fkey,
    DROP CONSTRAINT questions_project_id_fkey,
    ADD FOREIGN KEY (session_id) REFERENCES sessions ON DELETE SET NULL,
    ADD FOREIGN KEY (project_id) REFERENCES projects ON DELETE CASCADE;
UPDATE questions q SET asked_by = s.user_id FROM sessions s WHERE s.session_id = q.session_id;
ALTER TABLE questions ALTER asked_by SET NOT NULL;

ALTER TABLE artifacts RENAME user_id TO requested_by;
DROP INDEX artifacts_by_user;
ALTER TABLE artifacts
    ALTER session_id DROP NOT NULL,
    DROP CONSTRAINT artifacts_session_id_fkey,
    DROP CONSTRAINT artifacts_project_id_fkey,
    ADD FOREIGN KEY (session_id) REFERENCES sessions ON DELETE SET NULL,
    ADD FOREIGN KEY (project_id) REFERENCES projects ON DELETE CASCADE;
ALTER TABLE artifact_basis
    DROP CONSTRAINT artifact_basis_decision_id_fkey,
    ADD FOREIGN KEY (decision_id) REFERENCES decisions ON DELETE CASCADE;

ALTER TABLE artifact_versions ADD acted_by text;
ALTER TABLE artifact_reviews ADD acted_by text;
ALTER TABLE artifact_versions DISABLE TRIGGER immutable;
UPDATE artifact_versions v SET acted_by = requested_by FROM artifacts a
WHERE a.artifact_id = v.artifact_id;
ALTER TABLE artifact_versions ENABLE TRIGGER immutable;
UPDATE artifact_reviews r SET acted_by = requested_by FROM artifacts a
WHERE a.artifact_id = r.artifact_id;
ALTER TABLE artifact_versions ALTER acted_by SET NOT NULL;
ALTER TABLE artifact_reviews ALTER acted_by SET NOT NULL;

-- A run's user is the person on whose behalf it acts.
ALTER TABLE workflow_runs ADD project_id uuid REFERENCES projects ON DELETE CASCADE;
UPDATE workflow_runs r SET project_id = s.project_id FROM sessions s
WHERE s.session_id = r.session_id;
ALTER TABLE workflow_runs ALTER project_id SET NOT NULL, DROP session_id;
CREATE INDEX runs_by_project ON workflow_runs (project_id);

ALTER TABLE outbox ADD project_id uuid REFERENCES projects ON DELETE CASCADE;
UPDATE outbox o SET project_id = s.project_id FROM sessions s WHERE s.session_id = o.session_id;
ALTER TABLE outbox DROP session_id;
CREATE INDEX outbox_by_project ON outbox (project_id);

-- What memory holds of decisions and artifacts no longer goes with a session either.
UPDATE search_items SET session_id = NULL
WHERE kind = 'passage' OR item_id IN (SELECT decision_id FROM decisions);

-- Every step of a project's decisions, questions and artifacts. It is written under the project's
-- lock, so `position` is the order of the commits.
CREATE TABLE project_ledger (
    entry_id         uuid PRIMARY KEY,
    project_id       uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    position         bigint GENERATED ALWAYS AS IDENTITY,
    timestamp        timestamptz NOT NULL DEFAULT clock_timestamp(),
    effective_at     timestamptz NOT NULL,  -- earlier than `timestamp` for a backdated decision
    acted_by         text NOT NULL,
    session_id       uuid REFERENCES sessions ON DELETE SET NULL,
    subject_id       uuid NOT NULL,         -- the decision, question or artifact
    action           text NOT NULL,
    entry_type       text NOT NULL,
    scope            text NOT NULL,
    summary          text NOT NULL,
    reasoning        text,
    raw_options      jsonb,
    jira_keys        text[] NOT NULL DEFAULT '{}',
    related_entries  uuid[] NOT NULL DEFAULT '{}',
    child_agent      text,
    source           text NOT NULL CHECK (source IN ('user', 'child_agent', 'orchestrator'))
);
CREATE INDEX project_ledger_in_order ON project_ledger (project_id, position);
CREATE INDEX project_ledger_by_time ON project_ledger (project_id, timestamp);
CREATE INDEX project_ledger_by_subject ON project_ledger (subject_id, position);
CREATE INDEX project_ledger_by_session ON project_ledger (session_id, position);

-- The sessions' entries about the project's work move here. One entry may become several steps,
-- and the first of those keeps its id.
WITH entries AS (
    SELECT e.*, s.project_id, s.user_id, e.related_entries[1] AS related,
           EXISTS (SELECT FROM decisions WHERE decision_id = e.entry_id) AS records,
           e.entry_type IN ('decision', 'constraint') AS of_decision
    FROM session_ledger e JOIN sessions s USING (session_id)),
steps (entry_id, rank, subject_id, action, summary, related_entries) AS (
    SELECT entry_id, 1, entry_id, 'recorded', summary, related_entries FROM entries WHERE records
    UNION ALL SELECT entry_id, 2, related, 'replaced', NULL, ARRAY[entry_id]
    FROM entries WHERE records AND related IS NOT NULL
    UNION ALL SELECT entry_id, 1, related, 'replaced', NULL, ARRAY(
        SELECT decision_id FROM decisions d WHERE d.project_id = entries.project_id
           AND 'D-' || number = split_part(entries.summary, ' ', 1))
    FROM entries WHERE of_decision AND NOT records AND summary LIKE 'D-% replaces D-%'
    UNION ALL SELECT entry_id, 1, related, 'retracted', summary, '{}'
    FROM entries WHERE of_decision AND NOT records AND summary LIKE 'Retracted %'
    UNION ALL SELECT entry_id, 1, related, 'undone', NULL,
        ARRAY(SELECT jsonb_array_elements_text(payload -> 'in_force')::uuid)
    FROM entries WHERE of_decision AND NOT records AND summary LIKE 'Undid %'
        AND payload -> 'out_of_force' <> '[]'
    UNION ALL SELECT entry_id, 2, back::uuid, 'restored', NULL, '{}'
    FROM entries, jsonb_array_elements_text(payload -> 'in_force') back
    WHERE of_decision AND NOT records AND summary LIKE 'Undid %'
    UNION ALL SELECT entry_id, 1, related, 'amended',
        regexp_replace(summary, '^Amended D-[0-9]+: ', ''), '{}'
    FROM entries WHERE entry_type = 'user_clarification'
        AND related IN (SELECT decision_id FROM decisions)
    UNION ALL SELECT entry_id, 1, entry_id, 'opened', summary, '{}'
    FROM entries WHERE entry_id IN (SELECT question_id FROM questions)
    UNION ALL SELECT entry_id, 1, related, 'resolved', summary, '{}'
    FROM entries WHERE entry_type = 'user_clarification' AND payload -> 'resolved' <> '[]'
    UNION ALL SELECT entry_id, 1, artifact_ids[1],
        CASE entry_type WHEN 'artifact_created' THEN 'created' WHEN 'artifact_updated' THEN
                CASE substring(summary FROM ', version [0-9]+: ([a-z ]+)$')
                    WHEN 'approved' THEN 'approve' WHEN 'rejected' THEN 'reject'
                    WHEN 'published' THEN 'finish_publishing' ELSE 'updated' END
            WHEN 'user_clarification' THEN 'feedback' ELSE 'result' END, summary, '{}'
    FROM entries WHERE artifact_ids <> '{}'),
numbered AS (
    SELECT *, row_number() OVER (PARTITION BY entry_id ORDER BY rank, subject_id) = 1 AS first
    FROM steps)
INSERT INTO project_ledger (
    entry_id, project_id, timestamp, effective_at, acted_by, session_id, subject_id, action,
    entry_type, scope, summary, reasoning, raw_options, jira_keys, related_entries, child_agent,
    source)
SELECT CASE WHEN first THEN entry_id ELSE gen_random_uuid() END, e.project_id, timestamp, timestamp,
       e.user_id, e.session_id, subject_id, action, entry_type,
       CASE WHEN first THEN e.scope ELSE 'general' END,
       coalesce(n.summary, initcap(action) || ' D-' || d.number),
       CASE WHEN first THEN e.reasoning END, CASE WHEN first THEN raw_options END, jira_keys,
       n.related_entries, child_agent, source
FROM numbered n JOIN entries e USING (entry_id) LEFT JOIN decisions d ON decision_id = subject_id
WHERE d.status <> 'erased' OR subject_id IN (
    SELECT question_id FROM questions UNION ALL SELECT artifact_id FROM artifacts)
ORDER BY timestamp, rank;

-- A decision may have been ended in a session that has since been erased.
INSERT INTO project_ledger (
    entry_id, project_id, timestamp, effective_at, acted_by, subject_id, action, entry_type, scope,
    summary, related_entries, source)
SELECT gen_random_uuid(), project_id, ended, ended, recorded_by, decision_id, step, kind, 'general',
       initcap(step) || ' D-' || number, array_remove(ARRAY[superseded_by], NULL), 'user'
FROM decisions, coalesce(upper(in_force), decided_at) AS ended,
     replace(status, 'superseded', 'replaced') AS step
WHERE status IN ('superseded', 'retracted', 'undone') AND step IS DISTINCT FROM (
    SELECT action FROM project_ledger WHERE subject_id = decision_id AND action <> 'amended'
    ORDER BY position DESC LIMIT 1)
ORDER BY ended;

WITH wordings AS (
    SELECT subject_id, summary,
           row_number() OVER (PARTITION BY subject_id ORDER BY position) AS version
    FROM project_ledger WHERE action IN ('recorded', 'amended'))
UPDATE decisions d SET version = known.version, summary_version = known.summary_version
FROM (SELECT decision_id, max(w.version) AS version,
             coalesce(min(w.version) FILTER (WHERE w.summary = d.summary), 1) AS summary_version
      FROM decisions d JOIN wordings w ON subject_id = decision_id GROUP BY decision_id) known
WHERE known.decision_id = d.decision_id;

-- A session now names those steps by id, and holds neither their text nor the project's state.
ALTER TABLE session_ledger DISABLE TRIGGER append_only;
UPDATE session_ledger SET summary = '', reasoning = NULL, raw_options = NULL, scope = 'general',
    jira_keys = '{}', related_entries = '{}'
WHERE entry_id IN (SELECT entry_id FROM project_ledger) OR entry_type IN ('decision', 'constraint');
UPDATE session_ledger SET payload = CASE WHEN payload -> 'preferences' <> '[]'
    THEN jsonb_build_object('op', 'injected', 'preferences', payload -> 'preferences')
    ELSE '{"op": "note"}' END
WHERE payload ->> 'op' = 'changed';
ALTER TABLE session_ledger ENABLE TRIGGER append_only;

CREATE FUNCTION guard_project_ledger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        IF NEW.session_id IS NULL AND to_jsonb(NEW) - 'session_id' = to_jsonb(OLD) - 'session_id' THEN
            RETURN NEW;
        END IF;
    ELSIF TG_OP = 'DELETE' THEN
        IF NOT EXISTS (SELECT FROM projects WHERE project_id = OLD.project_id) OR NOT EXISTS (
            SELECT FROM decisions WHERE decision_id = OLD.subject_id AND status <> 'erased'
            UNION ALL SELECT FROM questions WHERE question_id = OLD.subject_id
            UNION ALL SELECT FROM artifacts WHERE artifact_id = OLD.subject_id) THEN
            RETURN OLD;
        END IF;
    END IF;
    RAISE EXCEPTION 'the ledger is append-only; only erasure deletes from it';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON project_ledger
    FOR EACH ROW EXECUTE FUNCTION guard_project_ledger();
CREATE TRIGGER never_truncated BEFORE TRUNCATE ON project_ledger
    EXECUTE FUNCTION guard_project_ledger();

-- Taking a retraction back is now an option of its own.
UPDATE turn_options SET action = (action - 'status') || jsonb_build_object(
    'do', CASE WHEN action ->> 'status' = 'retracted' THEN 'restore' ELSE 'undo' END)
WHERE action ->> 'do' = 'undo';

-- A repeated request gets its first answer, in today's shape.
UPDATE idempotency_keys
SET response = response || jsonb_build_object('version', 1, 'decided_by', NULL, 'recorded_by', user_id)
WHERE response ? 'decided_at';

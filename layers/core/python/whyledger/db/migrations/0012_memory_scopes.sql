-- Each row of memory is its project's, or is `private_to` one person.

ALTER TABLE search_items RENAME user_id TO private_to;
ALTER TABLE search_items DROP CONSTRAINT search_items_check;

-- Private: a chat, what an agent stored, and all that rests on or was corrected by those. An agent's
-- chat outside a session was stored like an import, so it is told by its name or its replies.
WITH RECURSIVE chats AS (
    SELECT DISTINCT project_id, conversation FROM memory_items
    WHERE tier = 'L1' AND (type = 'reply' OR conversation = 'default')),
links AS (
    SELECT item_id, source_id FROM memory_sources
    UNION SELECT item_id, replaced_by FROM search_items WHERE kind = 'fact'),
private AS (
    SELECT item_id FROM search_items s JOIN memory_items m USING (item_id)
    WHERE item_id NOT IN (SELECT decision_id FROM decisions) AND (
        s.session_id IS NOT NULL OR s.private_to LIKE '% run_turn'
        OR m.origin_kind IN ('agent', 'turn')
        OR m.tier = 'L1' AND (m.project_id, m.conversation) IN (SELECT * FROM chats))
    UNION SELECT l.item_id FROM links l JOIN private p ON p.item_id = l.source_id
    WHERE l.item_id NOT IN (SELECT decision_id FROM decisions))
UPDATE search_items s SET private_to = NULL
WHERE private_to IS NOT NULL AND NOT EXISTS (SELECT FROM private WHERE item_id = s.item_id);

-- The project gets episodes and knowledge of its own for what only private ones had taken in.
UPDATE memory_items SET digested = false WHERE item_id IN (
    SELECT source_id FROM memory_sources l JOIN search_items made USING (item_id)
        JOIN search_items source ON source.item_id = l.source_id
    WHERE made.kind IN ('episode', 'knowledge') AND made.private_to IS NOT NULL
      AND source.private_to IS NULL);

ALTER TABLE search_items
    ADD CONSTRAINT only_domain_knowledge_has_no_project
        CHECK (project_id IS NOT NULL OR (kind = 'knowledge' AND private_to IS NULL)),
    ADD CONSTRAINT a_session_is_private CHECK (session_id IS NULL OR private_to IS NOT NULL);
DROP INDEX search_items_changed;
CREATE INDEX search_items_changed
    ON search_items (coalesce(project_id, '00000000-0000-0000-0000-000000000000'), written_in);

-- No reader outlives a migration, so none needs the earlier removals.
DELETE FROM search_removals;
ALTER TABLE search_removals DROP user_id, ADD project_id uuid;
CREATE INDEX search_removals_changed
    ON search_removals (coalesce(project_id, '00000000-0000-0000-0000-000000000000'), written_in);
CREATE OR REPLACE FUNCTION log_search_removals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO search_removals (project_id, row_nums)
    SELECT project_id, array_agg(row_num) FROM gone GROUP BY project_id;
    RETURN NULL;
END $$;

DROP FUNCTION projects_behind, unembedded;
CREATE FUNCTION projects_behind() RETURNS TABLE (private_to text, project_id uuid)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT NULL::text, p.project_id FROM projects p WHERE remembered_change < change_num
    UNION ALL SELECT s.user_id, s.project_id FROM turns t,
        LATERAL (SELECT * FROM sessions WHERE session_id = t.session_id LIMIT 1) s
    WHERE finished_at IS NOT NULL AND NOT remembered;
END $$;
CREATE FUNCTION unembedded(embedder_name text)
RETURNS TABLE (item_id uuid, row_num bigint, project_id uuid, private_to text, conversation text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT s.item_id, s.row_num, s.project_id, s.private_to, s.conversation FROM search_items s
    WHERE embedder < embedder_name
    UNION ALL SELECT s.item_id, s.row_num, s.project_id, s.private_to, s.conversation
    FROM search_items s WHERE embedder > embedder_name;
END $$;

ALTER TABLE memory_tombstones
    ADD private_to text,
    DROP CONSTRAINT memory_tombstones_pkey,
    ADD UNIQUE NULLS NOT DISTINCT (fingerprint, private_to);

ALTER TABLE memory_notes ADD private_to text;
UPDATE memory_notes n SET private_to = created_by FROM projects p WHERE p.project_id = n.project_id;
ALTER TABLE memory_notes
    DROP CONSTRAINT memory_notes_pkey,
    ADD PRIMARY KEY (project_id, private_to, conversation, agent, key);

-- A proposal is its project's, unless it quotes a private turn.
ALTER TABLE memory_proposals DROP user_id, ADD private_to text;
UPDATE memory_proposals p SET private_to = s.private_to FROM search_items s
WHERE s.item_id IN (p.turn_id, p.reason_turn_id) AND s.private_to IS NOT NULL;
CREATE INDEX proposals_by_project ON memory_proposals (project_id, status, created_at);

-- A job works on its project's shared items, or on one person's.
ALTER TABLE memory_breakers RENAME user_id TO owner;  -- a person, or a project's id
CREATE TEMPORARY TABLE old_jobs ON COMMIT DROP AS SELECT * FROM memory_jobs;
DELETE FROM memory_jobs;
ALTER TABLE memory_jobs
    DROP user_id,
    ADD private_to text,
    DROP CONSTRAINT memory_jobs_project_id_engine_subject_key,
    ADD UNIQUE NULLS NOT DISTINCT (project_id, engine, subject, private_to);
INSERT INTO memory_jobs (project_id, private_to, engine, subject, item_ids, due_at)
SELECT j.project_id, s.private_to, engine, subject, array_agg(item_id ORDER BY place), due_at
FROM old_jobs j, unnest(item_ids) WITH ORDINALITY AS turn (item_id, place)
    JOIN search_items s USING (item_id)
GROUP BY j.project_id, s.private_to, engine, subject, due_at
UNION ALL SELECT project_id, private_to, engine, subject, '{}', due_at
FROM old_jobs, unnest(ARRAY[NULL, user_id]) private_to WHERE engine IN ('consolidate', 'distil');

-- Review feedback and the lines of a hand edit, until a model has looked for decisions in them.
CREATE TABLE memory_remarks (
    remark_id    uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    artifact_id  uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    found_in     text NOT NULL CHECK (found_in IN ('review', 'edit')),
    text         text NOT NULL
);
CREATE INDEX remarks_by_artifact ON memory_remarks (artifact_id);
INSERT INTO memory_remarks (artifact_id, found_in, text)
SELECT * FROM (
    SELECT artifact_id, 'review', concat_ws(E'\n', nullif(feedback, ''), (
        SELECT string_agg(each ->> 'comment', E'\n')
        FROM jsonb_array_elements(inline_comments) each)) AS text
    FROM artifact_reviews r LEFT JOIN memory_documents seen USING (artifact_id)
    WHERE r.review_id > coalesce(seen.review_id, 0)
       OR concat_ws('/', 'review', artifact_id, r.review_id) IN (SELECT subject FROM old_jobs)
    UNION ALL SELECT v.artifact_id, 'edit', (
        SELECT string_agg(line, E'\n' ORDER BY place)
        FROM string_to_table(v.content, E'\n') WITH ORDINALITY AS lines (line, place)
        WHERE line NOT IN (SELECT string_to_table(before.content, E'\n')))
    FROM artifact_versions v LEFT JOIN memory_documents seen USING (artifact_id)
        JOIN artifact_versions before
            ON (before.artifact_id, before.version) = (v.artifact_id, v.version - 1)
    WHERE v.created_by = 'pm_edit' AND (v.version > coalesce(seen.version, 0)
            OR concat_ws('/', 'edit', v.artifact_id, v.version) IN (SELECT subject FROM old_jobs))
      AND NOT EXISTS (SELECT FROM artifact_versions WHERE artifact_id = v.artifact_id
                      AND version < v.version AND content = v.content)) unread
WHERE text <> '';
INSERT INTO memory_jobs (project_id, engine, subject, item_ids, due_at)
SELECT project_id, 'propose', remark_id, '{}', now()
FROM memory_remarks JOIN artifacts USING (artifact_id);

-- What memory has been told of each artifact.
DROP TABLE memory_documents;
CREATE TABLE memory_documents (
    artifact_id  uuid PRIMARY KEY REFERENCES artifacts ON DELETE CASCADE,
    project_id   uuid NOT NULL,
    title        text NOT NULL,
    new_text     text,  -- null once it has been cut into passages
    written_at   timestamptz NOT NULL
);
CREATE INDEX documents_to_cut ON memory_documents (project_id) WHERE new_text IS NOT NULL;
INSERT INTO memory_documents
SELECT artifact_id, project_id, v.title,
       CASE WHEN a.change_num <= p.remembered_change THEN NULL
            WHEN status = 'rejected' THEN '' ELSE content END, v.created_at
FROM artifacts a JOIN artifact_versions v USING (artifact_id, version)
    JOIN projects p USING (project_id);

-- Each member has a record of their own for a shared decision.
ALTER TABLE agentcore_records DROP CONSTRAINT agentcore_records_pkey, ADD PRIMARY KEY (user_id, entry_id);
DROP INDEX agentcore_records_by_user;

-- A preference outlives the session that stated it. Feedback quotes a project, and goes with that.
ALTER TABLE preferences
    DROP CONSTRAINT preferences_session_id_fkey,
    ADD FOREIGN KEY (session_id) REFERENCES sessions ON DELETE SET NULL;
ALTER TABLE feedback ADD project_id uuid REFERENCES projects ON DELETE CASCADE;
UPDATE feedback f SET project_id = coalesce(
    (SELECT project_id FROM sessions WHERE session_id = f.session_id),
    (SELECT project_id FROM artifacts WHERE artifact_id::text = f.entity_id));
CREATE INDEX feedback_by_project ON feedback (project_id);

ALTER TABLE templates
    ALTER content DROP NOT NULL,  -- null after a return to the built-in one
    ADD version integer NOT NULL DEFAULT 1;

-- The planner's statistics would keep samples of text that has since been erased. A migration that
-- adds a column of text ends by calling this.
CREATE PROCEDURE stop_sampling_text() LANGUAGE plpgsql AS $$
DECLARE
    col record;
    watcher record;
    definitions text[];
    definition text;
BEGIN
    FOR col IN
        SELECT attrelid::regclass AS tab, attnum, attname, atttypid::regtype AS type,
               EXISTS (SELECT FROM pg_stats s WHERE (s.schemaname, s.tablename, s.attname)
                       = (current_schema(), relname, a.attname)) AS sampled
        FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid
        WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND NOT attisdropped
          AND atttypid = ANY('{text,text[],json,jsonb}'::regtype[])
          AND attstattarget IS DISTINCT FROM 0
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', col.tab, col.attname);
        CONTINUE WHEN NOT col.sampled;
        -- Only a superuser may delete samples. Giving a column the type that it has drops them too,
        -- and rewrites nothing, but the triggers that name the column must make way.
        definitions := '{}';
        FOR watcher IN
            SELECT DISTINCT tgname, pg_get_triggerdef(t.oid) AS sql
            FROM pg_trigger t JOIN pg_depend ON (classid, objid) = ('pg_trigger'::regclass, t.oid)
            WHERE (refobjid, refobjsubid) = (col.tab, col.attnum)
        LOOP
            definitions := definitions || watcher.sql;
            EXECUTE format('DROP TRIGGER %I ON %s', watcher.tgname, col.tab);
        END LOOP;
        EXECUTE format('ALTER TABLE %s ALTER %I TYPE %s', col.tab, col.attname, col.type);
        FOREACH definition IN ARRAY definitions LOOP
            EXECUTE definition;
        END LOOP;
    END LOOP;
END $$;
CALL stop_sampling_text();

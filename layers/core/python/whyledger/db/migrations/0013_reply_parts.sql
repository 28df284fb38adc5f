-- A reply is stored once, as parts that name by id whatever can be erased or forgotten.

-- Words that the ledger cannot look up. They are blanked when one of their sources goes.
CREATE TABLE excerpts (
    excerpt_id  uuid NOT NULL,
    session_id  uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn_id     uuid,
    source_ids  uuid[] NOT NULL,
    text        text,
    mark        text,  -- shown in its place
    PRIMARY KEY (excerpt_id, session_id),
    CHECK ((text IS NULL) <> (mark IS NULL))
);
CREATE INDEX excerpts_by_session ON excerpts (session_id);
CREATE INDEX excerpts_by_source ON excerpts USING gin (source_ids) WITH (fastupdate = off);

CREATE INDEX recalls_by_turn ON session_events (turn_id) WHERE body ->> 'operation' = 'recall';

-- Tells a turn that was under way what went meanwhile.
CREATE TABLE erasures (
    project_id   uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    subject_ids  uuid[] NOT NULL,
    mark         text NOT NULL
);
CREATE INDEX erasures_by_time ON erasures (project_id, at);

-- An excerpt may come from another, as a model's prose does from an earlier reply.
CREATE FUNCTION withhold_excerpts(ids uuid[], shown text)
RETURNS TABLE (excerpt_id uuid, turn_id uuid) LANGUAGE sql AS $$
    WITH RECURSIVE going AS (
        SELECT excerpt_id FROM excerpts WHERE source_ids && ids
        UNION SELECT x.excerpt_id FROM excerpts x JOIN going ON source_ids @> ARRAY[going.excerpt_id])
    UPDATE excerpts x SET text = NULL, mark = shown FROM going
    WHERE x.excerpt_id = going.excerpt_id AND text IS NOT NULL RETURNING x.excerpt_id, x.turn_id
$$;

-- These rows also go by expiry and by cascade, so no one caller could do this.
CREATE FUNCTION withhold_excerpts_of_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE turns SET reply = reply WHERE turn_id = ANY(ARRAY(
        SELECT turn_id
        FROM withhold_excerpts(ARRAY[(to_jsonb(OLD) ->> TG_ARGV[0])::uuid], '[forgotten]')));
    RETURN NULL;
END $$;
CREATE TRIGGER quoted AFTER DELETE ON preferences
    FOR EACH ROW EXECUTE FUNCTION withhold_excerpts_of_row('preference_id');
CREATE TRIGGER quoted AFTER DELETE ON feedback
    FOR EACH ROW EXECUTE FUNCTION withhold_excerpts_of_row('feedback_id');

-- What was stored as plain text is tied to what it quotes, by its wording, this once.

CREATE FUNCTION pg_temp.bare(text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT btrim(regexp_replace(lower($1), '(&#[0-9]+;|[[:punct:][:space:]“”‘’–—…])+', ' ', 'g'))
$$;

-- A reply may cut a quotation short, so each line is known by its opening. A very short one would
-- match what never quoted it, so it counts only beside its `cue`.
CREATE TEMP TABLE quotable ON COMMIT DROP AS
WITH wordings (project_id, id, text, cue) AS (
    SELECT project_id, decision_id, unnest(rejected_options || summary || reasoning),
           '\mD[-–]' || number || '\M' FROM decisions
    UNION SELECT d.project_id, decision_id, unnest(ARRAY[p.summary, p.reasoning]),
           '\mD[-–]' || number || '\M'
    FROM decisions d JOIN project_ledger p ON subject_id = decision_id
    WHERE action IN ('recorded', 'amended')
    UNION SELECT project_id, question_id, text, '\mQ-' || number || '\M' FROM questions
    UNION SELECT project_id, artifact_id, unnest(ARRAY[a.title, v.title]), '“|— |\[[0-9]+\] |\*\*'
    FROM artifacts a LEFT JOIN artifact_versions v USING (artifact_id)
    UNION SELECT project_id, preference_id, value, 'Remember|It replaces'
    FROM preferences JOIN project_members USING (user_id))
SELECT DISTINCT project_id, id, CASE WHEN length(opening) < 12 THEN cue END AS cue,
       ' ' || opening || CASE WHEN length(opening) < 30 THEN ' ' ELSE '' END AS opening
FROM wordings, regexp_split_to_table(text, '\n') line, left(pg_temp.bare(line), 30) opening
WHERE opening <> '';
CREATE INDEX ON quotable (project_id);

-- The memory items that each turn recalled, and the decisions that its model was given.
CREATE TEMP TABLE recalled ON COMMIT DROP AS
WITH RECURSIVE named (turn_id, id) AS (
    SELECT turn_id, jsonb_array_elements_text(body -> 'item_ids') FROM session_events
    WHERE body ->> 'operation' = 'recall'
    UNION SELECT turn_id, jsonb_path_query(given, '$.blocks[*].items[*].id') #>> '{}'
    FROM turn_records),
above (item_id, id) AS (
    SELECT item_id, item_id FROM search_items WHERE item_id::text IN (SELECT id FROM named)
    UNION SELECT above.item_id, source_id
    FROM above JOIN memory_sources l ON l.item_id = above.id AND derived)
SELECT turn_id, s.text, ids,
       ARRAY(SELECT DISTINCT word FROM string_to_table(pg_temp.bare(left(s.text, 200)), ' ') word
             WHERE length(word) > 3) AS words
FROM named JOIN search_items s ON s.item_id::text = named.id JOIN (
    SELECT above.item_id, array_agg(id)
        || array_agg(CASE WHEN origin_kind = 'artifact' THEN origin_id::uuid ELSE id END) AS ids
    FROM above LEFT JOIN memory_items m ON m.item_id = above.id GROUP BY 1) origins USING (item_id);
CREATE INDEX ON recalled (turn_id);

CREATE FUNCTION pg_temp.sources(session uuid, turn uuid, said text, whole text) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
    bare text := ' ' || pg_temp.bare(said) || ' ';
BEGIN
    RETURN ARRAY(
        SELECT id FROM quotable
        WHERE project_id = (SELECT project_id FROM sessions WHERE session_id = session)
          AND CASE WHEN strpos(bare, opening) > 0 THEN cue IS NULL OR whole ~ cue END
        UNION SELECT unnest(ids) FROM recalled WHERE turn_id = turn AND (
            EXISTS (SELECT FROM regexp_split_to_table(text, '\n') line, pg_temp.bare(line) own
                    WHERE (length(own) >= 12 OR line = text) AND own <> ''
                      AND strpos(bare, ' ' || left(own, 30)) > 0)
            OR 2 * (SELECT count(*) FROM unnest(words) word WHERE strpos(bare, ' ' || word) > 0)
               >= greatest(cardinality(words), 1)));
END $$;

CREATE FUNCTION pg_temp.part(session uuid, turn uuid, said text, sources uuid[], form text)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    id uuid := gen_random_uuid();
    part jsonb := jsonb_build_object('literal', false, 'only', form);
BEGIN
    IF sources = '{}' THEN
        RETURN part || jsonb_build_object('kind', 'words', 'text', said);
    END IF;
    INSERT INTO excerpts VALUES (id, session, turn, array_remove(sources || turn, NULL), said);
    RETURN part || jsonb_build_object('kind', 'excerpt', 'id', id);
END $$;

-- A part is a block quotation, or a line with the indented lines under it.
CREATE FUNCTION pg_temp.parts(session uuid, turn uuid, whole text, form text DEFAULT NULL)
RETURNS jsonb LANGUAGE sql AS $$
    SELECT coalesce(jsonb_agg(pg_temp.part(
        session, turn, piece[1],
        CASE WHEN piece[1] ~ '\S' THEN pg_temp.sources(session, turn, piece[1], whole) ELSE '{}' END,
        form) ORDER BY n), '[]')
    FROM regexp_matches(whole, '>[^\n]*(?:\n>[^\n]*)*|[^\n]+(?:\n  [^\n]*)*|\n+', 'g')
         WITH ORDINALITY pieces (piece, n)
$$;

CREATE FUNCTION pg_temp.stored(parts jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT jsonb_build_object('parts', parts)
$$;

CREATE FUNCTION pg_temp.citations(session uuid, turn uuid, sources jsonb) RETURNS jsonb
LANGUAGE sql AS $$
    SELECT coalesce(jsonb_agg(source || jsonb_build_object('title', pg_temp.stored(jsonb_build_array(
        pg_temp.part(session, turn, source ->> 'title',
                     pg_temp.sources(session, NULL, source ->> 'title', '— '), NULL))))
        ORDER BY n), '[]')
    FROM jsonb_array_elements(sources) WITH ORDINALITY cited (source, n)
$$;

CREATE TEMP TABLE page_forms ON COMMIT DROP AS
SELECT turn_id, body -> 'on_page' AS on_page FROM session_events
WHERE body ->> 'type' = 'reply' AND jsonb_typeof(body -> 'on_page') = 'object';
CREATE INDEX ON page_forms (turn_id);

ALTER TABLE turn_options RENAME label TO plain_label;
ALTER TABLE turn_options
    ADD label jsonb,
    ADD on_page boolean NOT NULL DEFAULT true,     -- false if a card offers it
    ADD source_ids uuid[] NOT NULL DEFAULT '{}',   -- of a model's words in the action
    ALTER action DROP NOT NULL;                    -- null once one of those has gone
UPDATE turn_options o SET
    label = pg_temp.stored(pg_temp.parts(t.session_id, t.turn_id, plain_label)),
    on_page = coalesce(
        (SELECT f.on_page -> 'options' @> to_jsonb(o.position) FROM page_forms f
         WHERE f.turn_id = o.turn_id), true),
    source_ids = CASE WHEN r.given IS NULL THEN '{}'
        ELSE pg_temp.sources(t.session_id, t.turn_id, action::text, '') END
FROM turns t LEFT JOIN turn_records r USING (turn_id) WHERE t.turn_id = o.turn_id;
ALTER TABLE turn_options ALTER label SET NOT NULL, DROP plain_label;

-- `reply` is a failed turn's error too, and is set before the turn ends if optional work follows.
DROP TRIGGER forgotten ON turns;
ALTER TABLE turns RENAME reply TO plain_reply;
ALTER TABLE turns ADD reply jsonb, DISABLE TRIGGER USER;
UPDATE turns t SET reply = pg_temp.stored(coalesce(
    (SELECT pg_temp.parts(session_id, t.turn_id, plain_reply, 'text')
         || pg_temp.parts(session_id, t.turn_id, on_page ->> 'text', 'page')
     FROM page_forms f WHERE f.turn_id = t.turn_id),
    pg_temp.parts(session_id, turn_id, coalesce(plain_reply, error))))
WHERE coalesce(plain_reply, error) IS NOT NULL;
-- A pick reads as its option's label.
UPDATE turns t SET text = '…' FROM turn_options o
WHERE o.option_id = t.option_id AND label @? '$.parts[*].id';
ALTER TABLE turns DROP plain_reply, DROP error, ENABLE TRIGGER USER;
CREATE TRIGGER forgotten AFTER UPDATE OF text, reply ON turns FOR EACH ROW
    WHEN (OLD.finished_at IS NOT NULL) EXECUTE FUNCTION forget_what_was_said_of_turn();

-- A streamed piece is withheld with any part of its reply. A failed turn has no reply, so any
-- erasure in the project withholds its pieces.
UPDATE session_events e SET body = body || jsonb_build_object('text', pg_temp.stored(
    jsonb_build_array(pg_temp.part(e.session_id, e.turn_id, body ->> 'text', ARRAY(
        SELECT (jsonb_path_query(reply, '$.parts[*].id') #>> '{}')::uuid
        UNION SELECT project_id WHERE t.status <> 'done'), NULL))))
FROM turns t JOIN sessions USING (session_id)
WHERE t.turn_id = e.turn_id AND body ->> 'type' = 'text';
UPDATE session_events SET body = jsonb_build_object('type', body -> 'type')
WHERE body ->> 'type' IN ('reply', 'turn_failed');
UPDATE session_events e SET body = body || jsonb_build_object('text', label) FROM turn_options o
WHERE body ->> 'type' = 'message' AND o.option_id = (body ->> 'option_id')::uuid;
UPDATE session_events SET body = body || jsonb_build_object(
    'text', pg_temp.stored(pg_temp.parts(session_id, turn_id, body ->> 'text')))
WHERE body ->> 'type' IN ('notice', 'stale') AND body ->> 'artifact_id' IS NULL;

-- Research's entries were written just before its event, which knows the turn.
CREATE TEMP TABLE researched ON COMMIT DROP AS
SELECT entry_id, session_id, turn_id, said,
       pg_temp.sources(session_id, turn_id, concat_ws(' ', said, titles), '— ' || said) AS sources
FROM session_ledger s
    CROSS JOIN coalesce(CASE entry_type WHEN 'research_finding' THEN summary END, reasoning) said
    CROSS JOIN jsonb_path_query_array(payload, '$.sources[*].title') titles
    LEFT JOIN LATERAL (
        SELECT turn_id FROM session_events e
        WHERE e.session_id = s.session_id AND at >= s.timestamp AND body ->> 'type' = 'research'
        ORDER BY seq LIMIT 1) event ON true
WHERE said IS NOT NULL AND (entry_type = 'research_finding'
    OR entry_type = 'child_agent_result' AND child_agent = 'research');
INSERT INTO excerpts
SELECT entry_id, session_id, turn_id, array_remove(turn_id || CASE WHEN sources <> '{}' THEN sources
    ELSE ARRAY(SELECT unnest(ids) FROM recalled WHERE recalled.turn_id = r.turn_id) END, NULL), said
FROM researched r;
ALTER TABLE session_ledger DISABLE TRIGGER append_only;
UPDATE session_ledger s SET reasoning = NULL,
    summary = CASE entry_type WHEN 'research_finding' THEN '' ELSE summary END,
    payload = CASE WHEN payload ? 'sources' THEN payload || jsonb_build_object(
        'sources', pg_temp.citations(s.session_id, turn_id, payload -> 'sources')) ELSE payload END
FROM researched r WHERE r.entry_id = s.entry_id;
ALTER TABLE session_ledger ENABLE TRIGGER append_only;
UPDATE session_events SET body = body || jsonb_build_object(
    'sources', pg_temp.citations(session_id, turn_id, body -> 'sources'))
WHERE body ->> 'type' = 'research';

DROP FUNCTION pg_temp.citations, pg_temp.stored, pg_temp.parts, pg_temp.part, pg_temp.sources,
    pg_temp.bare;

CALL stop_sampling_text();

-- What people bring in: meetings, notes, documents, decision records and backlogs.

ALTER TABLE projects ADD source_num integer NOT NULL DEFAULT 0;

CREATE TABLE sources (
    source_id      uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    project_id     uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    number         integer NOT NULL,
    version        integer NOT NULL DEFAULT 1,
    name           text NOT NULL,  -- of its latest file, or of the conversation that was sent
    name_key       text,           -- null if no file's name is known
    conversation   text NOT NULL,  -- under which memory keeps its turns
    title          text NOT NULL,
    retitled       boolean NOT NULL DEFAULT false,  -- by a person, so no later file changes it
    kind           text NOT NULL
        CHECK (kind IN ('meeting', 'notes', 'document', 'decision_record', 'backlog')),
    held_at        timestamptz,
    held_on        date,           -- the day where it was held
    day_only       boolean NOT NULL DEFAULT false,
    in_force       boolean NOT NULL DEFAULT true,
    speaker_names  jsonb NOT NULL DEFAULT '{}',  -- a label in the file, and the name given to it
    created_by     text NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (project_id, number),
    UNIQUE (project_id, conversation),
    CHECK ((held_at IS NULL) = (held_on IS NULL))
);
CREATE INDEX sources_by_name ON sources (project_id, name_key);
CREATE INDEX sources_in_order ON sources (project_id, created_at, source_id);

CREATE TABLE source_versions (
    source_id   uuid NOT NULL REFERENCES sources ON DELETE CASCADE,
    version     integer NOT NULL,
    digest      uuid,  -- a hash of what the file said
    dated_on    date,  -- the day that came with the file, whatever it was corrected to
    markdown    text,  -- null where the turns are all that there is, or one has been forgotten
    as_history  boolean NOT NULL DEFAULT false,  -- the file said that it is not in force
    warnings    text[] NOT NULL DEFAULT '{}',
    if_undated  text[] NOT NULL DEFAULT '{}',  -- further warnings, while the source has no date
    created_by  text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (source_id, version)
);

-- The turns of each version. A turn's text is kept once, in search_items.
CREATE TABLE source_turns (
    source_id    uuid NOT NULL,
    version      integer NOT NULL,
    position     integer NOT NULL,
    turn_id      uuid NOT NULL REFERENCES search_items ON DELETE CASCADE,
    external_id  text NOT NULL,
    label        text,    -- its speaker, as the file has it
    heading      text,
    seconds      float8,  -- after `held_at`; null for a turn that was sent with no time
    PRIMARY KEY (source_id, version, position),
    FOREIGN KEY (source_id, version) REFERENCES source_versions ON DELETE CASCADE
);
CREATE INDEX source_turns_by_turn ON source_turns (turn_id);

-- Background work that a person may wait for. Its request and input go when it ends.
CREATE TABLE jobs (
    job_id       uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id      text NOT NULL,
    project_id   uuid REFERENCES projects ON DELETE CASCADE,
    kind         text NOT NULL,
    request      jsonb,
    input        bytea,
    status       text NOT NULL DEFAULT 'queued'
        CHECK (status IN ('queued', 'running', 'done', 'failed')),
    progress     float8 NOT NULL DEFAULT 0,
    attempt      integer NOT NULL DEFAULT 0,
    lease_until  timestamptz NOT NULL,
    result       jsonb,
    error        jsonb,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX jobs_unfinished ON jobs (lease_until) WHERE status IN ('queued', 'running');
CREATE INDEX jobs_by_project ON jobs (project_id);
CREATE INDEX jobs_by_age ON jobs (created_at);

CREATE TABLE upload_parts (
    user_id     text NOT NULL,
    upload_id   text NOT NULL,
    number      integer NOT NULL,
    content     bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (user_id, upload_id, number)
);
ALTER TABLE jobs ALTER input SET STATISTICS 0;
ALTER TABLE upload_parts ALTER content SET STATISTICS 0;

-- Each conversation that was imported for a whole project becomes a source. Chats are private.
CREATE TEMPORARY TABLE imported ON COMMIT DROP AS
SELECT item_id, m.project_id, m.conversation, m.day, m.learned_at, s.at, s.speaker,
       coalesce(m.external_id, item_id::text) AS external_id,
       row_number() OVER (PARTITION BY m.project_id, m.conversation
                          ORDER BY m.position, m.learned_at) AS position
FROM memory_items m JOIN search_items s USING (item_id)
WHERE m.tier = 'L1' AND s.private_to IS NULL AND m.conversation IS NOT NULL;

-- A file's date with no hour was stored as midnight, which is the day before in the west.
WITH conversations AS (
    SELECT project_id, conversation, min(learned_at) AS created_at, count(speaker) > 0 AS spoken,
           min(at) FILTER (WHERE day IS NOT NULL) AS began, min(day) AS day,
           bool_and(external_id ~ '^[0-9a-f]{8}-[0-9a-f]{4}-5[0-9a-f-]{21}$') AS from_file
    FROM imported GROUP BY project_id, conversation),
dated AS (
    SELECT *, coalesce(from_file AND (began AT TIME ZONE 'UTC')::time < '00:05', false) AS day_only
    FROM conversations)
INSERT INTO sources (project_id, number, name, conversation, title, kind, held_at, held_on,
                     day_only, created_by, created_at)
SELECT project_id, row_number() OVER (PARTITION BY project_id ORDER BY d.created_at, conversation),
       conversation, conversation, conversation, CASE WHEN spoken THEN 'meeting' ELSE 'notes' END,
       CASE WHEN day_only THEN (day + time '12:00') AT TIME ZONE 'UTC' ELSE began END, day,
       day_only, p.created_by, d.created_at
FROM dated d JOIN projects p USING (project_id);

UPDATE projects p SET source_num = (SELECT count(*) FROM sources WHERE project_id = p.project_id);
INSERT INTO source_versions (source_id, version, dated_on, created_by, created_at)
SELECT source_id, 1, held_on, created_by, created_at FROM sources;
INSERT INTO source_turns (source_id, version, position, turn_id, external_id, label, seconds)
SELECT source_id, 1, position, item_id, external_id, speaker,
       CASE WHEN day IS NOT NULL THEN extract(epoch FROM at - held_at)
            + CASE WHEN day_only THEN 12 * 3600 ELSE 0 END END
FROM imported JOIN sources USING (project_id, conversation);

CALL stop_sampling_text();

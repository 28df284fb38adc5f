-- Review by others: who wrote a version, who is asked to review it, and what they say of it.
-- A request or an assignment counts only while its person has the role, so neither names a member.

ALTER TABLE projects ADD approval_by_other boolean NOT NULL DEFAULT false;

CREATE TABLE project_visits (
    project_id  uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id     text NOT NULL,
    seen_until  timestamptz NOT NULL,
    PRIMARY KEY (project_id, user_id)
);

-- Until now a project had one member.
ALTER TABLE artifact_versions ADD authors text[];
ALTER TABLE artifact_versions DISABLE TRIGGER immutable;
UPDATE artifact_versions SET authors = ARRAY[acted_by];
ALTER TABLE artifact_versions ENABLE TRIGGER immutable;
ALTER TABLE artifact_versions ALTER authors SET NOT NULL;

ALTER TABLE artifact_reviews ADD thread_ids uuid[] NOT NULL DEFAULT '{}';

CREATE TABLE review_requests (
    artifact_id  uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    reviewer     text NOT NULL,
    version      integer NOT NULL,
    note         text,
    asked_by     text NOT NULL,
    asked_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    after_review bigint NOT NULL,  -- only a later verdict answers it
    closed       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (artifact_id, reviewer)
);

CREATE TABLE comment_threads (
    thread_id    uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    artifact_id  uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    version      integer NOT NULL,
    quote        text,
    last_version integer NOT NULL,  -- the latest version that has its line
    last_line    integer,           -- null if it is on the whole text
    resolved_by  text,
    resolved_at  timestamptz,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX threads_by_artifact ON comment_threads (artifact_id);

CREATE TABLE thread_comments (
    comment_id  uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    thread_id   uuid NOT NULL REFERENCES comment_threads ON DELETE CASCADE,
    text        text NOT NULL,
    written_by  text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX comments_by_thread ON thread_comments (thread_id);

ALTER TABLE questions ADD assigned_to text, ADD assigned_by text, ADD resolved_by text;
UPDATE questions SET resolved_by = asked_by WHERE NOT open;

CALL stop_sampling_text();

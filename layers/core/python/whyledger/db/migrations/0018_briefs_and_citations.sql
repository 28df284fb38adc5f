-- A project's brief, and the passages that each version of an artifact cites.

CREATE TABLE project_briefs (
    project_id  uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    version     integer NOT NULL,
    content     text NOT NULL,
    updated_by  text NOT NULL,
    updated_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (project_id, version)
);

-- A source and a turn have no foreign key: a row that names a missing one says it was forgotten.
CREATE TABLE artifact_citations (
    artifact_id     uuid NOT NULL,
    version         integer NOT NULL,
    line            integer NOT NULL,
    place           integer NOT NULL,  -- where the reference begins in its line
    number          integer NOT NULL,  -- the 3 of S-3
    source_id       uuid,              -- null if it was forgotten before this was written
    source_version  integer,
    turn_id         uuid,              -- null if no passage has the statement's words
    quoted          boolean NOT NULL,  -- the statement gives the passage word for word
    PRIMARY KEY (artifact_id, version, line, place),
    FOREIGN KEY (artifact_id, version) REFERENCES artifact_versions ON DELETE CASCADE
);
CREATE INDEX artifact_citations_by_source ON artifact_citations (source_id);

-- The references of the decisions that its writer was given and did not cite.
ALTER TABLE artifact_versions ADD left_out text[] NOT NULL DEFAULT '{}';

CALL stop_sampling_text();

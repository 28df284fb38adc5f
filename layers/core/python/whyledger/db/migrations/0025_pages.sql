-- A page as it was last sent, adopted or pulled. A publication's write names its copy.
CREATE TABLE page_copies (
    artifact_id uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    copy_id     text NOT NULL,
    title       text NOT NULL,     -- the document's title and Markdown that the page stands for
    content     text NOT NULL,
    page_title  text NOT NULL,
    body        text NOT NULL,     -- storage, without the footer
    is_rendered boolean NOT NULL,  -- it has nothing but what the renderer made
    PRIMARY KEY (artifact_id, copy_id)
);

-- Macros, mentions and the like. Every version of the text may refer to them by key.
CREATE TABLE kept_parts (
    artifact_id uuid NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    key         text NOT NULL,
    label       text NOT NULL,
    markup      text NOT NULL,
    is_block    boolean NOT NULL,
    PRIMARY KEY (artifact_id, key)
);

-- A pull's conflicts quote its artifact, so the job is erased with that.
ALTER TABLE jobs ADD artifact_id uuid REFERENCES artifacts ON DELETE CASCADE;
CREATE INDEX jobs_by_artifact ON jobs (artifact_id) WHERE artifact_id IS NOT NULL;

CALL stop_sampling_text();

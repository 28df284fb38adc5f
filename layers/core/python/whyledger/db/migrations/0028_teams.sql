-- Invitations, people's names, and who has left a project.

-- Someone with no row here is shown by their id, which on a laptop is the name that they chose.
CREATE TABLE people (
    user_id  text PRIMARY KEY,
    name     text NOT NULL
);

CREATE TABLE invitations (
    invitation_id  uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    project_id     uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    code_hash      bytea NOT NULL UNIQUE,
    role           text NOT NULL CHECK (role IN ('viewer', 'reviewer', 'editor')),
    email          text,
    invited_by     text NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at     timestamptz NOT NULL,
    accepted_by    text,
    revoked        boolean NOT NULL DEFAULT false
);
CREATE INDEX invitations_by_project ON invitations (project_id, created_at);

CREATE TABLE former_members (
    project_id  uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id     text NOT NULL,
    removed_at  timestamptz,  -- null if they left by themselves
    known_as    text,         -- the project's name when they went; null once they are back
    PRIMARY KEY (project_id, user_id)
);

-- `created_by` is whose name the project has. It passes to an owner when its maker goes, and is
-- null if each of those has another project of that name.
ALTER TABLE projects ALTER created_by DROP NOT NULL;

ALTER TABLE invitations ALTER code_hash SET STATISTICS 0;
CALL stop_sampling_text();

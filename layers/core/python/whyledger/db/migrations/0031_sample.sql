-- The sample project is published to the sandbox, whatever site its members are connected to.
ALTER TABLE projects ADD COLUMN is_sample boolean NOT NULL DEFAULT false;

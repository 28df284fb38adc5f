-- A stale flag outlasts a change of tags, until it is answered.

ALTER TABLE artifact_basis
    ADD flagged boolean NOT NULL DEFAULT false;  -- it was stale when either one's tags changed

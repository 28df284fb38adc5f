-- A removal is kept only until every running process has seen it, or must load afresh anyway.
ALTER TABLE search_removals ADD at timestamptz NOT NULL DEFAULT clock_timestamp();
CREATE INDEX search_removals_by_age ON search_removals (at);

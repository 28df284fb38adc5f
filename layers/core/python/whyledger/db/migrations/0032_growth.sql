-- A removal is kept only until every running process has seen it, or must load afresh anyway.
ALTER TABLE search_removals ADD at timestamptz NOT NULL DEFAULT clock_timestamp();
CREATE INDEX search_removals_by_age ON search_removals (at);

-- What a new decision is compared with.
CREATE INDEX search_summaries ON search_items (project_id)
    WHERE kind = 'view' AND position = 0 AND replaced_by IS NULL;

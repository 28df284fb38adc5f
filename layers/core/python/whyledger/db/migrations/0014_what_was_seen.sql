-- What a version was written under, what the PM has seen of later changes, and what is live.

ALTER TABLE artifacts
    ADD based_on        jsonb NOT NULL DEFAULT '[]',
    ADD file_name       text,
    ADD redraft         boolean NOT NULL DEFAULT false,  -- the writer starts afresh
    ADD kept_decisions  uuid[] NOT NULL DEFAULT '{}';    -- newer ones that it need not cite

ALTER TABLE artifact_versions
    ADD seen_decision  integer NOT NULL DEFAULT 0,
    ADD untied         jsonb NOT NULL DEFAULT '[]';  -- references that are not this project's
ALTER TABLE artifact_versions DISABLE TRIGGER immutable;
UPDATE artifact_versions v SET seen_decision = a.seen_decision FROM artifacts a
WHERE a.artifact_id = v.artifact_id;
ALTER TABLE artifact_versions ENABLE TRIGGER immutable;

ALTER TABLE artifact_basis
    ADD decision_version  integer,  -- as the text has it
    ADD summary_version   integer,  -- as the text has it, or as the PM has since accepted
    ADD kept_version      integer,  -- the decision's version when the PM said that it still holds
    ADD listed_in         text[] NOT NULL DEFAULT '{}',  -- items whose text gives or gave its reason
    ADD explained_in      text[] NOT NULL DEFAULT '{}';  -- issues to which its reason is added
-- A version has the wording of the time when it was made, whatever was amended afterwards.
WITH wordings AS (
    SELECT subject_id, timestamp, summary,
           row_number() OVER (PARTITION BY subject_id ORDER BY position) AS version
    FROM project_ledger WHERE action IN ('recorded', 'amended')),
numbered AS (
    SELECT *, min(version) OVER (PARTITION BY subject_id, summary) AS summary_version FROM wordings),
written AS (
    SELECT DISTINCT ON (artifact_id, b.version, decision_id)
        artifact_id, b.version, decision_id, n.version AS decision_version, n.summary_version
    FROM artifact_basis b JOIN artifact_versions v USING (artifact_id, version)
        LEFT JOIN numbered n ON subject_id = decision_id AND timestamp <= v.created_at
    ORDER BY artifact_id, b.version, decision_id, n.version DESC)
UPDATE artifact_basis b
SET decision_version = coalesce(w.decision_version, 1), listed_in = item_ids,
    summary_version = coalesce(w.summary_version, 1)
FROM written w WHERE (w.artifact_id, w.version, w.decision_id) = (b.artifact_id, b.version, b.decision_id);

-- `acknowledged` is now the project's change_num when the PM said that the version still holds.
UPDATE artifact_basis b SET acknowledged = CASE WHEN acknowledged = d.change_num THEN p.change_num END
FROM decisions d JOIN projects p USING (project_id)
WHERE d.decision_id = b.decision_id AND acknowledged IS NOT NULL;

-- A repeated request gets its first answer, in today's shape.
UPDATE idempotency_keys SET response = jsonb_set(response, '{stale}', (
    SELECT jsonb_agg(item || '{"version": 1, "changed_in": 0}')
    FROM jsonb_array_elements(response -> 'stale') AS item))
WHERE response -> 'stale' <> '[]';
ALTER TABLE artifact_basis ALTER decision_version SET NOT NULL, ALTER summary_version SET NOT NULL;

-- False while a request for changes is on the PM's own list, because no model worked it in.
ALTER TABLE artifact_reviews ADD done boolean NOT NULL DEFAULT true;

ALTER TABLE publications ADD live_version integer;  -- the version whose text the site has
UPDATE publications p SET live_version = (
    SELECT max(version_reviewed) FROM artifact_reviews r
    WHERE r.artifact_id = p.artifact_id AND action = 'publish')
WHERE external_id IS NOT NULL;
CREATE INDEX publications_by_place ON publications (destination, external_id);

ALTER TABLE artifacts ALTER file_name SET STATISTICS 0;
ALTER TABLE artifact_versions ALTER untied SET STATISTICS 0;

CALL stop_sampling_text();

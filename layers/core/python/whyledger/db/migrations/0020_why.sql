-- A decision is found through its views: rows of the index, whose `conversation` is its id.
-- So is a question that has an answer.

ALTER TABLE search_items
    DROP CONSTRAINT search_items_kind_check,
    ADD CONSTRAINT search_items_kind_check
        CHECK (kind IN ('turn', 'fact', 'episode', 'knowledge', 'passage', 'view'));
CREATE INDEX search_views ON search_items (conversation) WHERE kind = 'view';

INSERT INTO search_items (
    item_id, project_id, kind, text, at, conversation, position, valid, replaced_by)
SELECT gen_random_uuid(), project_id, 'view', text, now(), decision_id, position, '{(,)}', successor
FROM decisions LEFT JOIN decision_origins USING (decision_id), LATERAL (
    SELECT summary, 0, CASE status WHEN 'superseded' THEN superseded_by END
    UNION SELECT nullif(quote, summary), 1, NULL
    UNION SELECT unnest(rejected_options || reasoning || ended_reason), 2, NULL
) AS views (text, position, successor)
WHERE status NOT IN ('undone', 'erased') AND text <> '';

INSERT INTO search_items (
    item_id, project_id, kind, text, at, conversation, position, valid, replaced_by)
SELECT gen_random_uuid(), q.project_id, 'view', v.text, now(), question_id, position, '{(,)}', decided
FROM questions q
    LEFT JOIN decisions d ON d.decision_id = q.decision_id AND status NOT IN ('undone', 'erased'),
    LATERAL (VALUES (q.text, 3, d.decision_id), (answer, 2, NULL)) AS v (text, position, decided)
WHERE (answer IS NOT NULL OR d.decision_id IS NOT NULL) AND v.text <> '';

-- Memory follows the ledger a moment later, which is too late for an erasure.
CREATE FUNCTION erase_views() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search_items WHERE kind = 'view' AND conversation = OLD.decision_id::text
        AND (TG_TABLE_NAME = 'decisions' OR position = 1);  -- those of its quotation
    RETURN NULL;
END $$;
CREATE TRIGGER viewed AFTER UPDATE OF status ON decisions
    FOR EACH ROW WHEN (NEW.status = 'erased') EXECUTE FUNCTION erase_views();
CREATE TRIGGER viewed AFTER DELETE ON decision_origins
    FOR EACH ROW EXECUTE FUNCTION erase_views();

CREATE FUNCTION erase_views_of_question() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM search_items WHERE kind = 'view' AND conversation = OLD.question_id::text;
    RETURN NULL;
END $$;
CREATE TRIGGER viewed AFTER DELETE ON questions
    FOR EACH ROW EXECUTE FUNCTION erase_views_of_question();

-- A chat may quote another of the person's projects. Such an excerpt names their membership among
-- its sources, and so is withheld when they leave that project or it is erased.
CREATE FUNCTION withhold_excerpts_of_member() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE turns SET reply = reply WHERE turn_id = ANY(ARRAY(
        SELECT turn_id
        FROM withhold_excerpts(ARRAY[md5(OLD.project_id || OLD.user_id)::uuid], '[erased]')));
    RETURN NULL;
END $$;
CREATE TRIGGER quoted AFTER DELETE ON project_members
    FOR EACH ROW EXECUTE FUNCTION withhold_excerpts_of_member();

-- A column that holds one of a fixed list of words holds nobody's text. Without its samples the
-- planner takes each status for rare, and sorts a whole project to find one page.
ALTER PROCEDURE stop_sampling_text RENAME TO stop_sampling_all_text;

-- A migration that adds a column of text ends by calling this.
CREATE PROCEDURE stop_sampling_text() LANGUAGE plpgsql AS $$
DECLARE
    col record;
BEGIN
    CALL stop_sampling_all_text();
    FOR col IN
        SELECT conrelid::regclass AS tab, attname
        FROM pg_constraint c JOIN pg_attribute ON (attrelid, ARRAY[attnum]) = (conrelid, conkey)
        WHERE connamespace = current_schema()::regnamespace AND atttypid = 'text'::regtype
          AND pg_get_constraintdef(c.oid) ~ '^CHECK \(\(\w+ = ANY \(ARRAY\[[^]]*\]\)\)\)$'
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS -1', col.tab, col.attname);
        EXECUTE format('ANALYZE %s (%I)', col.tab, col.attname);
    END LOOP;
END $$;
CALL stop_sampling_text();

-- Most links only say that two decisions are alike.
CREATE INDEX decision_links_resting ON decision_links (project_id)
    WHERE by_hand OR in_reason OR seen <> '{}' OR kept_both <> '{}';

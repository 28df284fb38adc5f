-- Decisions gain tags, a day to revisit, an outcome, the reason why they ended, and links.

ALTER TABLE decisions
    ADD tags             text[] NOT NULL DEFAULT '{}',
    ADD revisit_on       date,
    ADD revisited        boolean NOT NULL DEFAULT false,  -- an outcome was noted once that day came
    ADD outcome          text,
    ADD ended_reason     text,  -- the reason of the step that took it out of force
    ADD compared_version integer NOT NULL DEFAULT 0,  -- the summary last compared by meaning
    ADD wording_version  integer NOT NULL DEFAULT 1;  -- the latest new summary, reason or scope
CREATE INDEX decisions_uncompared ON decisions (project_id)
    WHERE status = 'active' AND compared_version <> summary_version;

UPDATE decisions SET wording_version = version WHERE version > 1;
UPDATE decisions SET ended_reason = (
    SELECT reasoning FROM project_ledger WHERE subject_id = decision_id AND action = status
    ORDER BY position DESC LIMIT 1)
WHERE status IN ('retracted', 'undone');

-- The tags, links, day to revisit and outcome that a step of a decision set.
ALTER TABLE project_ledger ADD details jsonb;

-- What one decision has to do with another. A row with no flag only says that the PM kept it.
CREATE TABLE decision_links (
    decision_id  uuid NOT NULL REFERENCES decisions ON DELETE CASCADE,
    other_id     uuid NOT NULL REFERENCES decisions ON DELETE CASCADE,
    project_id   uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    by_hand      boolean NOT NULL DEFAULT false,
    in_reason    boolean NOT NULL DEFAULT false,
    rested_on    uuid[] NOT NULL,               -- the other, then each successor it was kept under
    seen         text[] NOT NULL DEFAULT '{}',  -- the other's states under which it holds
    resembles    text,                          -- both wordings, when they were found to be alike
    nearness     real NOT NULL DEFAULT 0,       -- the cosine of those wordings
    kept_both    text[] NOT NULL DEFAULT '{}',  -- both wordings, each time the PM kept the two
    PRIMARY KEY (decision_id, other_id)
);
CREATE INDEX decision_links_by_other ON decision_links (other_id);
CREATE INDEX decision_links_by_project ON decision_links (project_id);

-- A reference in a stored reason becomes a link, unless it names nothing, names what the decision
-- replaced, or could close a cycle. If the other has changed since, the PM is asked.
WITH RECURSIVE named AS (
    SELECT DISTINCT d.decision_id, d.project_id, d.decided_at, o.decision_id AS other_id,
           o.number < d.number AS earlier, o.summary_version, upper(o.in_force) AS ended_at
    FROM decisions d,
         regexp_matches(regexp_replace(d.reasoning, '(://|www\.)\S*', '', 'g'),
                        '(?<!\w)(?<![[:alpha:]][-‐‑])[Dd][-‐‑]([0-9]{1,9})(?!\w)', 'g') AS found,
         decisions o
    WHERE o.project_id = d.project_id AND o.number = found[1]::integer AND o.status <> 'erased'),
chains AS (
    SELECT decision_id AS other_id, decision_id AS later_id FROM decisions
    WHERE decision_id IN (SELECT other_id FROM named)
    UNION SELECT other_id, superseded_by FROM chains JOIN decisions ON decision_id = later_id
    WHERE superseded_by IS NOT NULL)
INSERT INTO decision_links (decision_id, other_id, project_id, in_reason, rested_on, seen)
SELECT n.decision_id, n.other_id, n.project_id, true, ARRAY[n.other_id], ARRAY[CASE
    WHEN n.ended_at IS NULL OR n.ended_at > n.decided_at THEN n.other_id || ':' || n.summary_version
    WHEN last.status = 'active' THEN last.decision_id || ':' || last.summary_version
    ELSE last.decision_id || '@' || last.changed_in END]
FROM named n JOIN chains USING (other_id)
    JOIN decisions last ON last.decision_id = later_id AND last.superseded_by IS NULL
WHERE (n.other_id, n.decision_id) NOT IN (SELECT * FROM chains)
  AND (earlier OR n.other_id NOT IN (SELECT decision_id FROM named));

ALTER TABLE project_ledger DISABLE TRIGGER append_only;
UPDATE project_ledger p SET details = jsonb_build_object('depends_on', linked.ids)
FROM (SELECT decision_id, jsonb_agg(other_id) AS ids FROM decision_links GROUP BY 1) linked
    JOIN decisions d USING (decision_id)
WHERE p.subject_id = d.decision_id AND p.action IN ('recorded', 'amended')
  AND p.reasoning = d.reasoning;
ALTER TABLE project_ledger ENABLE TRIGGER append_only;

-- "Keep both" used to record nothing. Now it does, and where it was picked the answer stands.
UPDATE turn_options o SET action = jsonb_build_object(
    'do', 'keep_both', 'decision_id', asked.decision_id, 'old_ids', asked.old_ids)
FROM (SELECT choice_id, action -> 'decision_id' AS decision_id,
             jsonb_agg(action -> 'old_id' ORDER BY position) AS old_ids
      FROM turn_options WHERE action ->> 'do' = 'replace' GROUP BY 1, 2) asked
WHERE o.choice_id = asked.choice_id AND o.action ->> 'do' = 'decline';

INSERT INTO decision_links (decision_id, other_id, project_id, rested_on, kept_both)
SELECT DISTINCT newer.decision_id, older.decision_id, newer.project_id, ARRAY[older.decision_id],
       ARRAY[older.summary_version || ':' || newer.summary_version]
FROM turn_options, jsonb_array_elements_text(action -> 'old_ids') AS old_id,
     decisions newer, decisions older
WHERE chosen AND action ->> 'do' = 'keep_both' AND older.decision_id = old_id::uuid
  AND newer.decision_id = (action ->> 'decision_id')::uuid
ON CONFLICT (decision_id, other_id) DO UPDATE SET kept_both = excluded.kept_both;

CALL stop_sampling_text();

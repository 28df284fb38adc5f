-- A person's own Atlassian site or chat model, used in place of the installation's.
CREATE TABLE connections (
    user_id  text NOT NULL,
    name     text NOT NULL CHECK (name IN ('atlassian', 'model')),
    address  text NOT NULL,   -- the site, or the model's server; empty for the installation's server
    account  text NOT NULL,   -- the email, or the model's name
    secrets  jsonb NOT NULL,  -- ciphertexts by name, each bound to this person and this address
    PRIMARY KEY (user_id, name)
);

-- The agent that the feedback is for, whose retention it has.
ALTER TABLE feedback ADD agent text NOT NULL DEFAULT 'agent';
UPDATE feedback SET agent = CASE
    WHEN turn_id IS NOT NULL THEN 'orchestrator'
    WHEN entity_type IN ('user_stories', 'epic') THEN 'jira'
    WHEN entity_type IN ('prd', 'technical_spec', 'research_summary', 'general') THEN 'confluence'
    ELSE agent END;

CALL stop_sampling_text();

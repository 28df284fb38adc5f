-- A person's own Atlassian site or chat model, used in place of the installation's.
CREATE TABLE connections (
    user_id  text NOT NULL,
    name     text NOT NULL CHECK (name IN ('atlassian', 'model')),
    address  text NOT NULL,   -- the site, or the model's server; empty for the installation's server
    account  text NOT NULL,   -- the email, or the model's name
    secrets  jsonb NOT NULL,  -- ciphertexts by name, each bound to this person and this address
    PRIMARY KEY (user_id, name)
);

CALL stop_sampling_text();

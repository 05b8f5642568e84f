CREATE TABLE access_groups (
    group_key  TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL -- JSON, as it was written: the roles
);

CREATE TABLE users (
    user_key   TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL -- JSON, as it was written: the groups and attributes
);

CREATE TABLE tokens (
    id          TEXT PRIMARY KEY,
    user_key    TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    hash        TEXT NOT NULL UNIQUE, -- SHA-256 of the secret, in hex
    description TEXT,
    created_at  BIGINT NOT NULL
);
CREATE INDEX tokens_by_user ON tokens (user_key);

CREATE TABLE user_grants (
    schema_key TEXT NOT NULL REFERENCES schemas ON DELETE CASCADE,
    holder_key TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    granted    TEXT NOT NULL,
    PRIMARY KEY (schema_key, holder_key)
);

CREATE TABLE group_grants (
    schema_key TEXT NOT NULL REFERENCES schemas ON DELETE CASCADE,
    holder_key TEXT NOT NULL REFERENCES access_groups ON DELETE CASCADE,
    granted    TEXT NOT NULL,
    PRIMARY KEY (schema_key, holder_key)
);

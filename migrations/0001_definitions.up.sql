-- Names match in any case, so each is kept twice: as written, and folded in a key column.
-- Times are microseconds since 1970 in UTC.

-- One counter covers definitions, manifests and access.
CREATE TABLE catalog_version (version BIGINT NOT NULL);
INSERT INTO catalog_version VALUES (0);

CREATE TABLE schemas (
    schema_key TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL,
    owner      TEXT
);

-- Tables, joins and formulas. A table's own row has an empty name_key.
CREATE TABLE objects (
    schema_key TEXT NOT NULL REFERENCES schemas ON DELETE CASCADE,
    table_key  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name_key   TEXT NOT NULL,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL, -- JSON, as it was written
    derived    TEXT NOT NULL, -- JSON: what the loader worked out, such as the manifest
    PRIMARY KEY (schema_key, table_key, kind, name_key)
);

CREATE TABLE uploads (
    id         TEXT PRIMARY KEY,
    schema_key TEXT NOT NULL REFERENCES schemas ON DELETE CASCADE,
    format     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE jobs (
    id          TEXT PRIMARY KEY,
    user_key    TEXT NOT NULL,
    finished_at BIGINT,
    document    TEXT NOT NULL
);
CREATE INDEX jobs_by_user ON jobs (user_key, id);
CREATE INDEX jobs_by_finish ON jobs (finished_at);

-- A server's leases all last until `expires_ms`, by the database's clock.
CREATE TABLE servers (
    id TEXT NOT NULL PRIMARY KEY,
    expires_ms BIGINT NOT NULL
);

-- `tenure` counts logins, and `tick` is that of this tenure's newest save. Deleting a server frees its leases.
CREATE TABLE characters (
    name TEXT NOT NULL PRIMARY KEY,
    holder TEXT REFERENCES servers (id) ON DELETE SET NULL,
    tenure BIGINT NOT NULL,
    tick BIGINT NOT NULL,
    document TEXT
);
CREATE INDEX characters_by_holder ON characters (holder) WHERE holder IS NOT NULL;

-- `owner` is 'backend', or the digest of a guest's secret in hexadecimal.
CREATE TABLE names (
    name TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL
);

CREATE TABLE records (
    key TEXT NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    value TEXT NOT NULL
);

-- One row: the highest version that a removed record had. New records start above it.
CREATE TABLE removed (
    version BIGINT NOT NULL
);
INSERT INTO removed (version) VALUES (0);

-- What each transaction came to, for as long as it may be sent again.
CREATE TABLE outcomes (
    id TEXT NOT NULL PRIMARY KEY,
    outcome TEXT NOT NULL
);

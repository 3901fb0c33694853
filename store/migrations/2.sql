-- One row. `id` tells this database from every other, wherever it moves to.
CREATE TABLE tickwright (
    id TEXT NOT NULL PRIMARY KEY,
    format BIGINT NOT NULL
);

-- The server that began this tenure. A failover that loses a claim can give one tenure's number to two servers.
ALTER TABLE characters ADD COLUMN claimant TEXT;

-- What a name looks like, as written and without case. A starting server fills in those that are null.
ALTER TABLE names ADD COLUMN skeleton TEXT;
ALTER TABLE names ADD COLUMN folded_skeleton TEXT;
CREATE INDEX names_by_skeleton ON names (skeleton);
CREATE INDEX names_by_folded_skeleton ON names (folded_skeleton);

-- PostgreSQL cannot update a published table that has no key, and SQLite cannot add a key to a table.
ALTER TABLE removed RENAME TO tickwright_removed;
CREATE TABLE removed (
    version BIGINT NOT NULL PRIMARY KEY
);
INSERT INTO removed (version) SELECT version FROM tickwright_removed;
DROP TABLE tickwright_removed;

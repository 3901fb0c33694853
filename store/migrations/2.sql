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

-- Ids outlast a change of name. A claim gives them to a row that has none.
ALTER TABLE characters ADD COLUMN id TEXT;
ALTER TABLE characters ADD COLUMN account TEXT;
UPDATE characters SET id = {random_id}, account = {random_id};
CREATE UNIQUE INDEX characters_by_id ON characters (id);

-- What commits have sent to the character with the id `receiver`. A row stays until a save has applied it.
CREATE TABLE deliveries (
    receiver TEXT NOT NULL,
    number BIGINT NOT NULL,
    kind TEXT NOT NULL,
    goods TEXT NOT NULL,
    PRIMARY KEY (receiver, number)
);

-- The number of each receiver's newest delivery. It is not in `characters`, whose row another server may be writing.
CREATE TABLE delivery_counts (
    receiver TEXT NOT NULL PRIMARY KEY,
    last_number BIGINT NOT NULL
);

-- The givers of a commit that the database rejected. Each gets its goods back with its next save, which deletes the row.
CREATE TABLE refunds (
    commit_id TEXT NOT NULL,
    giver TEXT NOT NULL,
    tenure BIGINT NOT NULL,
    PRIMARY KEY (commit_id, giver)
);

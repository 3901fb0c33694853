-- A database of format 1, as that release wrote it. Every later release must open it, so it never changes.
CREATE TABLE migrations (format BIGINT NOT NULL PRIMARY KEY);
CREATE TABLE servers (
    id TEXT NOT NULL PRIMARY KEY,
    expires_ms BIGINT NOT NULL
);
CREATE TABLE characters (
    name TEXT NOT NULL PRIMARY KEY,
    holder TEXT REFERENCES servers (id) ON DELETE SET NULL,
    tenure BIGINT NOT NULL,
    tick BIGINT NOT NULL,
    document TEXT
);
CREATE INDEX characters_by_holder ON characters (holder) WHERE holder IS NOT NULL;
CREATE TABLE names (
    name TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL
);
CREATE TABLE records (
    key TEXT NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    value TEXT NOT NULL
);
CREATE TABLE removed (
    version BIGINT NOT NULL
);
CREATE TABLE outcomes (
    id TEXT NOT NULL PRIMARY KEY,
    outcome TEXT NOT NULL
);
INSERT INTO migrations VALUES (1);
INSERT INTO servers VALUES ('00c0ffee00c0ffee', 1700000000000);
INSERT INTO characters VALUES ('ann', NULL, 3, 900, '{"level":7}');
INSERT INTO characters VALUES ('勇者', '00c0ffee00c0ffee', 1, 0, NULL);
INSERT INTO names VALUES ('ann', 'abababababababababababababababababababababababababababababababab');
INSERT INTO names VALUES ('勇者', 'backend');
INSERT INTO records VALUES ('gold', 2, '150');
INSERT INTO removed VALUES (5);
INSERT INTO outcomes VALUES ('0000000000000000000000000000002a', '{"Ok":[{"value":"150","version":2}]}');
INSERT INTO outcomes VALUES ('0000000000000000000000000000002b', '{"Err":{"Conflict":{"key":"gold","version":2}}}');

-- Of both files: index.sqlite3 has the documents, and history.sqlite3 the chat lines.
-- Names, versions and passages are JSON, which holds any string: a NUL, or half a surrogate pair.

-- Each also has an FTS5 table, terms_<id>, so that no statistic spans two of them.
CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    count INTEGER NOT NULL DEFAULT 0,
    -- Of all its passages, in terms.
    length INTEGER NOT NULL DEFAULT 0,
    -- The id of the last passage that it was given. Ids run on from id << 32, and are never reused.
    last INTEGER NOT NULL DEFAULT 0,
    -- Its FTS5 table still holds terms of deleted passages.
    stale INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (collection, name)
);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL,
    -- NULL for a chat line.
    document INTEGER,
    at REAL NOT NULL,
    length INTEGER NOT NULL,
    terms TEXT NOT NULL,
    passage TEXT NOT NULL
);
CREATE INDEX passages_by_time ON passages (collection, at);
CREATE INDEX passages_by_document ON passages (document) WHERE document IS NOT NULL;

-- One for each passage of a document. The vector is NULL until the model has read it.
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB);
CREATE INDEX vectors_to_make ON vectors (id) WHERE vector IS NULL;

-- Has a row while the file may hold remains of something that was deleted.
CREATE TABLE remains (id INTEGER PRIMARY KEY);

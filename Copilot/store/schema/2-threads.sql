-- A channel's row with no asker is the one history of version 1, until a thread inherits it.
CREATE TABLE threads (
    place TEXT, asker TEXT, session TEXT NOT NULL, runtime TEXT NOT NULL, workspace TEXT NOT NULL,
    model TEXT NOT NULL, effort TEXT NOT NULL, summary TEXT NOT NULL, guests INTEGER NOT NULL,
    unanswered TEXT NOT NULL, recalled INTEGER NOT NULL, voices TEXT NOT NULL,
    -- NULL if it was never recorded.
    audience TEXT,
    used REAL NOT NULL, PRIMARY KEY (place, asker));
INSERT INTO threads
SELECT place, '', session, runtime, workspace, model, effort, summary, guests, '', 0, '[]', NULL,
       strftime('%s', 'now')
FROM conversations;
DROP TABLE conversations;

CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, place TEXT NOT NULL, at REAL NOT NULL,
    asker TEXT NOT NULL, nick TEXT NOT NULL, request TEXT NOT NULL, words TEXT NOT NULL,
    answer TEXT NOT NULL, session TEXT NOT NULL, guests INTEGER NOT NULL, voices TEXT NOT NULL,
    audience TEXT NOT NULL);
CREATE INDEX exchanges_by_place ON exchanges (place, id);
CREATE INDEX exchanges_by_session ON exchanges (session, place);

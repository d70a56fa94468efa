CREATE TABLE notes (
    place TEXT, number INTEGER, text TEXT NOT NULL, at REAL NOT NULL, nick TEXT NOT NULL,
    keys TEXT NOT NULL, by_approver INTEGER NOT NULL, audience TEXT NOT NULL,
    PRIMARY KEY (place, number));
CREATE TABLE note_numbers (place TEXT PRIMARY KEY, last INTEGER NOT NULL);

CREATE TABLE recordings (place TEXT PRIMARY KEY, days INTEGER NOT NULL);
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT NOT NULL, before REAL NOT NULL,
    keys TEXT NOT NULL);

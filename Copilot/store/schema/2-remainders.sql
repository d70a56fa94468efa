CREATE TABLE remainders (
    id INTEGER PRIMARY KEY, place TEXT NOT NULL, saved REAL NOT NULL, network TEXT NOT NULL,
    channel TEXT NOT NULL, scope TEXT NOT NULL, target TEXT NOT NULL, hostmask TEXT NOT NULL,
    link TEXT NOT NULL, generated INTEGER NOT NULL, max_lines INTEGER NOT NULL,
    lines TEXT NOT NULL);

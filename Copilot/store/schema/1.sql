CREATE TABLE conversations (
    place TEXT PRIMARY KEY, session TEXT NOT NULL, runtime TEXT NOT NULL,
    workspace TEXT NOT NULL, model TEXT NOT NULL, effort TEXT NOT NULL,
    summary TEXT NOT NULL, guests INTEGER NOT NULL);
CREATE TABLE retired (session TEXT PRIMARY KEY, place TEXT NOT NULL, runtime TEXT NOT NULL);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, network TEXT NOT NULL, channel TEXT NOT NULL, scope TEXT NOT NULL,
    target TEXT NOT NULL, hostmask TEXT NOT NULL, person TEXT NOT NULL, text TEXT NOT NULL,
    plan INTEGER NOT NULL, typed INTEGER NOT NULL, reason TEXT NOT NULL, state TEXT NOT NULL);
CREATE TABLE announced (place TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE usage (
    account TEXT, day TEXT, tokens INTEGER NOT NULL, credits REAL NOT NULL,
    PRIMARY KEY (account, day)) WITHOUT ROWID;
CREATE INDEX usage_by_day ON usage (day);
CREATE TABLE optouts (person TEXT, nick TEXT, PRIMARY KEY (person, nick)) WITHOUT ROWID;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, place TEXT NOT NULL, asker TEXT NOT NULL,
    decider TEXT NOT NULL, action TEXT NOT NULL, allowed INTEGER NOT NULL);
CREATE TABLE pages (
    token TEXT PRIMARY KEY, place TEXT NOT NULL, created REAL NOT NULL, title TEXT NOT NULL,
    steps TEXT NOT NULL, markdown TEXT NOT NULL);
CREATE INDEX pages_by_age ON pages (created);
CREATE TABLE models (source TEXT PRIMARY KEY, names TEXT NOT NULL);

ALTER TABLE retired ADD COLUMN doomed INTEGER NOT NULL DEFAULT 0;
UPDATE retired SET doomed = place NOT IN (SELECT place FROM conversations);

ALTER TABLE tasks ADD COLUMN words TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN authors TEXT NOT NULL DEFAULT '[]';
UPDATE tasks SET words = text WHERE text NOT LIKE '%The plan is approved. Carry it out.%';

-- Such an action may quote a message or a file.
ALTER TABLE audit ADD COLUMN verbatim INTEGER NOT NULL DEFAULT 0;
UPDATE audit SET verbatim = 1;

CREATE TABLE plans (
    place TEXT, author TEXT, id TEXT NOT NULL, detail TEXT NOT NULL, words TEXT NOT NULL,
    needs_id INTEGER NOT NULL, askers TEXT NOT NULL, PRIMARY KEY (place, author));
CREATE TABLE traits (source TEXT, model TEXT, found TEXT NOT NULL, PRIMARY KEY (source, model));

CREATE TABLE connections (
    network TEXT, scope TEXT, nick TEXT NOT NULL, userhost TEXT NOT NULL, seen REAL NOT NULL,
    PRIMARY KEY (network, scope)) WITHOUT ROWID;
CREATE TABLE bot_users (
    scope TEXT PRIMARY KEY, id INTEGER NOT NULL, name TEXT NOT NULL, proof TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE approvers (
    setting TEXT, name TEXT, scope TEXT NOT NULL, PRIMARY KEY (setting, name)) WITHOUT ROWID;
CREATE TABLE opted_out (holder TEXT, key TEXT, PRIMARY KEY (holder, key)) WITHOUT ROWID;
CREATE TABLE opted_in (key TEXT PRIMARY KEY) WITHOUT ROWID;

-- Version 1 went by names and hostmasks. What it holds under a user's name goes to whoever has that
-- name now, and what it holds under a hostmask to the first connection that is seen with it.
UPDATE tasks SET person = network || ' mask:' || lower(hostmask)
WHERE channel != '' AND person NOT LIKE '% account:%' AND person NOT LIKE '%!%';

CREATE TEMP TABLE old_optouts AS
SELECT person, nick, substr(person, 1, instr(person, ' ')) AS network FROM optouts;
CREATE TEMP TABLE held_optouts AS
SELECT person, nick, network, CASE
    WHEN person LIKE '% account:%' OR person LIKE '%!%' THEN person
    ELSE coalesce(
        (SELECT person FROM old_optouts
         WHERE network = own.network AND nick = own.nick AND person LIKE '% account:%'),
        network || 'mask:' || nick || '!' || substr(person, length(network) + 1))
    END AS holder
FROM old_optouts AS own;
INSERT INTO opted_out
SELECT holder, person FROM held_optouts
UNION SELECT holder, network || 'nick:' || nick FROM held_optouts;

CREATE TEMP TABLE old_scopes AS
SELECT substr(place, 1, instr(place, ' ') - 1) AS network,
       substr(place, instr(place, ' ') + 1) AS scope
FROM (
    SELECT place FROM conversations
    UNION SELECT network || ' ' || scope FROM tasks
    UNION SELECT person FROM tasks
    UNION SELECT holder FROM opted_out);
INSERT INTO connections
SELECT network, scope, '', '', strftime('%s', 'now') FROM old_scopes WHERE scope LIKE 'mask:%';
INSERT INTO bot_users
SELECT DISTINCT scope, 0, substr(scope, 6), '' FROM old_scopes WHERE scope LIKE 'user:%';

DROP TABLE optouts;
DROP TABLE old_optouts;
DROP TABLE held_optouts;
DROP TABLE old_scopes;

CREATE TABLE remainders (
    id INTEGER PRIMARY KEY, place TEXT NOT NULL, saved REAL NOT NULL, network TEXT NOT NULL,
    channel TEXT NOT NULL, scope TEXT NOT NULL, target TEXT NOT NULL, hostmask TEXT NOT NULL,
    link TEXT NOT NULL, generated INTEGER NOT NULL, max_lines INTEGER NOT NULL,
    lines TEXT NOT NULL);

-- A channel's row with no asker is the one history of version 1, until a thread inherits it.
CREATE TABLE threads (
    place TEXT, asker TEXT, session TEXT NOT NULL, runtime TEXT NOT NULL, workspace TEXT NOT NULL,
    model TEXT NOT NULL, effort TEXT NOT NULL, summary TEXT NOT NULL, guests INTEGER NOT NULL,
    unanswered TEXT NOT NULL, begun INTEGER NOT NULL, recalled INTEGER NOT NULL,
    voices TEXT NOT NULL,
    -- NULL if it was never recorded.
    audience TEXT,
    links TEXT NOT NULL, used REAL NOT NULL, PRIMARY KEY (place, asker));
INSERT INTO threads
SELECT place, '', session, runtime, workspace, model, effort, summary, guests, '', 1, 0, '[]', NULL,
       '[]', strftime('%s', 'now')
FROM conversations;
DROP TABLE conversations;

CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, place TEXT NOT NULL, at REAL NOT NULL,
    asker TEXT NOT NULL, nick TEXT NOT NULL, request TEXT NOT NULL, words TEXT NOT NULL,
    answer TEXT NOT NULL, session TEXT NOT NULL, guests INTEGER NOT NULL, voices TEXT NOT NULL,
    audience TEXT NOT NULL);
CREATE INDEX exchanges_by_place ON exchanges (place, id);
CREATE INDEX exchanges_summaries ON exchanges (place, id) WHERE nick = '';
CREATE INDEX exchanges_by_session ON exchanges (session, place);

CREATE TABLE notes (
    place TEXT, number INTEGER, text TEXT NOT NULL, at REAL NOT NULL, nick TEXT NOT NULL,
    keys TEXT NOT NULL, by_approver INTEGER NOT NULL, audience TEXT NOT NULL,
    PRIMARY KEY (place, number));
CREATE TABLE note_numbers (place TEXT PRIMARY KEY, last INTEGER NOT NULL);

CREATE TABLE recordings (place TEXT PRIMARY KEY, days INTEGER NOT NULL);
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT NOT NULL, before REAL NOT NULL,
    keys TEXT NOT NULL);

CREATE TABLE closed (place TEXT PRIMARY KEY);

ALTER TABLE pages ADD COLUMN patch BLOB NOT NULL DEFAULT x'';
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, place TEXT NOT NULL, target TEXT NOT NULL,
    hostmask TEXT NOT NULL, askers TEXT NOT NULL, asked TEXT NOT NULL, workspace TEXT NOT NULL,
    audience TEXT NOT NULL, stage TEXT NOT NULL, copy TEXT NOT NULL, base TEXT NOT NULL,
    worked INTEGER NOT NULL, change TEXT NOT NULL, verdict TEXT NOT NULL, failure TEXT NOT NULL,
    unsettled INTEGER NOT NULL, shown TEXT NOT NULL, pushed TEXT NOT NULL, told INTEGER NOT NULL,
    at REAL NOT NULL, conflicts TEXT NOT NULL);
CREATE TABLE volunteering (place TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE volunteered (place TEXT NOT NULL, at REAL NOT NULL, deed TEXT NOT NULL);
CREATE TABLE gaps (
    place TEXT, at REAL, text TEXT NOT NULL, subjects TEXT NOT NULL, keys TEXT NOT NULL,
    PRIMARY KEY (place, at));

-- NULL unless it is a command that was seen to end.
ALTER TABLE audit ADD COLUMN exit_code INTEGER;

CREATE TABLE spending (
    day TEXT, account TEXT, person TEXT, model TEXT, purpose TEXT, nick TEXT NOT NULL,
    tokens INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL,
    output INTEGER NOT NULL, credits REAL NOT NULL,
    PRIMARY KEY (day, account, person, model, purpose)) WITHOUT ROWID;
-- Version 1 has only each conversation's totals.
INSERT INTO spending
SELECT day, account, '', '', '', '', tokens, 0, 0, 0, credits FROM usage
WHERE account = 'direct' OR account LIKE 'channel %';
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT, place TEXT NOT NULL, text TEXT NOT NULL,
    people TEXT NOT NULL, at REAL NOT NULL, due REAL NOT NULL, zone TEXT NOT NULL,
    series TEXT NOT NULL, is_memo INTEGER NOT NULL, asks INTEGER NOT NULL, links TEXT NOT NULL,
    audience TEXT NOT NULL, waiting INTEGER NOT NULL);
CREATE INDEX reminders_by_time ON reminders (waiting, due, place);
CREATE INDEX reminders_by_place ON reminders (place);
-- The role is 'by' for a key of whoever set it, and 'to' for one of its recipient.
CREATE TABLE reminder_keys (
    role TEXT, key TEXT, id INTEGER, PRIMARY KEY (role, key, id)) WITHOUT ROWID;
CREATE INDEX reminder_keys_by_id ON reminder_keys (id);
CREATE TRIGGER reminder_gone AFTER DELETE ON reminders
BEGIN DELETE FROM reminder_keys WHERE id = old.id; END;
CREATE TABLE time_zones (
    key TEXT PRIMARY KEY, zone TEXT NOT NULL, used REAL NOT NULL) WITHOUT ROWID;

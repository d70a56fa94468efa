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

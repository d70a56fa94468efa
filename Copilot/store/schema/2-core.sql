ALTER TABLE retired ADD COLUMN doomed INTEGER NOT NULL DEFAULT 0;
UPDATE retired SET doomed = place NOT IN (SELECT place FROM conversations);

ALTER TABLE tasks ADD COLUMN words TEXT NOT NULL DEFAULT '';
UPDATE tasks SET words = text WHERE text NOT LIKE '%The plan is approved. Carry it out.%';

-- Such an action may quote a message or a file.
ALTER TABLE audit ADD COLUMN verbatim INTEGER NOT NULL DEFAULT 0;
UPDATE audit SET verbatim = 1;

CREATE TABLE plans (
    place TEXT, author TEXT, id TEXT NOT NULL, detail TEXT NOT NULL, words TEXT NOT NULL,
    needs_id INTEGER NOT NULL, PRIMARY KEY (place, author));
CREATE TABLE traits (source TEXT, model TEXT, found TEXT NOT NULL, PRIMARY KEY (source, model));

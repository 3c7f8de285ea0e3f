-- A collection as version 3 wrote it. Never edit it: add a file for each new version.
PRAGMA application_id = 1415933036;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE backups (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    kind TEXT NOT NULL,
    photo INTEGER REFERENCES photos,
    content BLOB NOT NULL,
    restored INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "backups" VALUES(1,X'632E747874','txt','txt',3,X'436166E92E0D0A',0);
CREATE TABLE candidates (photo INTEGER PRIMARY KEY REFERENCES photos, list TEXT NOT NULL, writer INTEGER REFERENCES writers);
INSERT INTO "candidates" VALUES(1,'[{"caption": "A dog with the number 2396970377.", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": 0, "evidence": {"likelihood": -1}}, {"caption": "A dog with the number 2396970377.!", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": -1, "evidence": {"likelihood": -1}}]',NULL);
INSERT INTO "candidates" VALUES(2,'[{"caption": "A dog with the number 3560884106.", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": 0, "evidence": {"likelihood": -1}}, {"caption": "A dog with the number 3560884106.!", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": -1, "evidence": {"likelihood": -1}}]',1);
INSERT INTO "candidates" VALUES(3,'[{"caption": "A dog with the number 48839928.", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": 0, "evidence": {"likelihood": -1}}, {"caption": "A dog with the number 48839928.!", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": -1, "evidence": {"likelihood": -1}}]',1);
CREATE TABLE claims (
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    digest BLOB NOT NULL,
    photo INTEGER REFERENCES photos,
    PRIMARY KEY (path, field, digest)
) WITHOUT ROWID;
INSERT INTO "claims" VALUES(X'612E747874','txt',X'66E86CAA1B42D6D3E88759A076F0BA893D2D7B792ED139F827B0114D48992136',1);
INSERT INTO "claims" VALUES(X'622E747874','txt',X'B3F2AD12A9BB2FFBEE05438876BD6F08069CE99ADDEC6EAB70277285F671173D',2);
INSERT INTO "claims" VALUES(X'632E747874','txt',X'B2208CB5D361A7DC5997E49F1A79AF1AC247690262BEE0FF15F2B8DA7334CCA5',3);
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    picture BLOB NOT NULL UNIQUE,
    family INTEGER,                         -- shared by near-duplicates
    sketch BLOB NOT NULL,                   -- 16 by 16 greys
    vector BLOB NOT NULL                    -- signed bytes, at any scale
);
INSERT INTO "embeddings" VALUES(1,X'EE98AC32CF61D8801AB7D48D2427CD44D18465568D610262BA309DD65BC47BE7',NULL,X'00010203',X'7F0003C8');
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY,
    photo INTEGER REFERENCES photos,
    event TEXT NOT NULL
, step INTEGER REFERENCES history ON DELETE CASCADE, ended_by INTEGER REFERENCES history ON DELETE SET NULL);
INSERT INTO "feedback" VALUES(1,1,'an event',NULL,NULL);
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    photo INTEGER REFERENCES photos,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    caption TEXT,
    own INTEGER NOT NULL,
    state TEXT                              -- what it was last brought up to date with
, agreed TEXT) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'612E747874','txt',1,34,1798237810181319870,'A dog with the number 2396970377.',1,'1','A dog with the number 2396970377.');
INSERT INTO "files" VALUES(X'622E747874','txt',2,34,1798237810206204079,'A dog with the number 3560884106.',1,'1','A dog with the number 3560884106.');
INSERT INTO "files" VALUES(X'632E747874','txt',3,32,1798237810237104795,'A dog with the number 48839928.',1,'1','A dog with the number 48839928.');
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    photo INTEGER NOT NULL REFERENCES photos,
    revision INTEGER NOT NULL,
    reason TEXT NOT NULL,
    change TEXT,                            -- shared by the photos of one find-and-replace
    undone INTEGER NOT NULL DEFAULT 0,
    at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    caption TEXT,
    description TEXT,
    writer INTEGER REFERENCES writers,
    approved INTEGER NOT NULL,
    unmet TEXT NOT NULL,
    doubt REAL NOT NULL
, imported INTEGER NOT NULL DEFAULT 0, steering TEXT, rejected TEXT NOT NULL DEFAULT '[]', reverts INTEGER);
INSERT INTO "history" VALUES(1,1,0,'model',NULL,0,'2026-12-25T22:30:10Z',NULL,NULL,NULL,0,'',0.0,0,NULL,'[]',NULL);
INSERT INTO "history" VALUES(2,2,0,'model',NULL,0,'2026-12-25T22:30:10Z',NULL,NULL,NULL,0,'',0.0,0,NULL,'[]',NULL);
INSERT INTO "history" VALUES(3,3,0,'model',NULL,0,'2026-12-25T22:30:10Z',NULL,NULL,NULL,0,'',0.0,0,NULL,'[]',NULL);
INSERT INTO "history" VALUES(4,1,1,'edit',NULL,0,'2026-12-25T22:30:10Z','A dog with the number 2396970377.',NULL,1,0,'',0.0,0,NULL,'[]',NULL);
CREATE TABLE home (folder BLOB NOT NULL);
INSERT INTO "home" VALUES(X'2F70686F746F73');
CREATE TABLE indexed (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest BLOB,
    pixels INTEGER,
    embedding INTEGER REFERENCES embeddings,
    error TEXT                              -- why it has no embedding
);
INSERT INTO "indexed" VALUES(2,260,1798237806332305529,X'40A4FDC2F01BCA1639C4A3E6A44D32519A9C3BF84088D93311A103BC55657E96',1536,1,NULL);
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 0,     -- its bytes did, and nobody has looked at it since
    digest BLOB,                            -- of the file
    picture BLOB,                           -- of its pixels
    error TEXT,
    caption TEXT,                           -- empty if it is decorative
    description TEXT,
    writer INTEGER REFERENCES writers,      -- null for a person
    approved INTEGER NOT NULL DEFAULT 0,
    unmet TEXT NOT NULL DEFAULT '',         -- one limit a line
    doubt REAL NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    run INTEGER REFERENCES runs,
    searchable TEXT NOT NULL
, imported INTEGER NOT NULL DEFAULT 0, steering TEXT, rejected TEXT NOT NULL DEFAULT '[]', tags TEXT, tagged BLOB);
INSERT INTO "photos" VALUES(1,X'612E706E67',260,1798237806331887826,0,0,X'E4DC9AF2C8F76C346387A9EE56A3990442C76EB755B4B8E855616944CC34F36D',X'3DBABD4206D70CC927344A21F197D5943F689760DCD6C99335C29ADA6C40EFC4',NULL,'Édité.',NULL,NULL,1,'',0.0,2,1,'a.png
édité.',0,NULL,'[]',NULL,NULL);
INSERT INTO "photos" VALUES(2,X'622E706E67',260,1798237806332305529,0,0,X'40A4FDC2F01BCA1639C4A3E6A44D32519A9C3BF84088D93311A103BC55657E96',X'EE98AC32CF61D8801AB7D48D2427CD44D18465568D610262BA309DD65BC47BE7',NULL,'A dog with the number 3560884106.',NULL,1,0,'',0.0,1,1,'b.png
a dog with the number 3560884106.',0,NULL,'[]','["dog", "lawn"]',X'EE98AC32CF61D8801AB7D48D2427CD44D18465568D610262BA309DD65BC47BE7');
INSERT INTO "photos" VALUES(3,X'632E706E67',260,1798237806332595903,0,0,X'3BDD6D25D1168ADB572577B3430048C6D1ABDC1689A4DF724CF15EC8FE305BAF',X'3B4F5CE69A8BDCD3F973BFD9CB889AEE4C42B59FF17BEEA77FC3D4FD2395283C',NULL,'A dog with the number 48839928.',NULL,1,0,'',0.0,1,1,'c.png
a dog with the number 48839928.',0,NULL,'[]',NULL,NULL);
CREATE TABLE preferences (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO "preferences" VALUES('index model','a model');
CREATE TABLE printed (
    picture BLOB PRIMARY KEY,
    text TEXT                               -- null until it has been read
);
INSERT INTO "printed" VALUES(X'EE98AC32CF61D8801AB7D48D2427CD44D18465568D610262BA309DD65BC47BE7','Total 12.50');
CREATE TABLE replacements (name TEXT NOT NULL UNIQUE, find TEXT, replacement TEXT);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "runs" VALUES(1,'[{"candidates": 2, "model": "default", "tellwise": "0.1.0"}, false, true]',1);
CREATE TABLE stale_words (photo INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE words USING fts5 (
    person, model, tags, printed, name,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* So'"
);
INSERT INTO "words" VALUES('édité.','','','','a.png');
INSERT INTO "words" VALUES('','a dog with the number 3560884106.','dog
lawn','total 12.50','b.png');
INSERT INTO "words" VALUES('','a dog with the number 48839928.','','','c.png');
CREATE TABLE writers (id INTEGER PRIMARY KEY, settings TEXT NOT NULL UNIQUE);
INSERT INTO "writers" VALUES(1,'{"candidates": 2, "model": "default", "tellwise": "0.1.0"}');
CREATE UNIQUE INDEX photos_by_path ON photos (path) WHERE NOT missing;
CREATE INDEX photos_to_review ON photos (approved, doubt DESC, path) WHERE NOT missing;
CREATE INDEX missing_pictures ON photos (picture) WHERE missing;
CREATE INDEX history_by_photo ON history (photo);
CREATE INDEX history_by_change ON history (change) WHERE change IS NOT NULL;
CREATE INDEX claims_by_photo ON claims (photo);
CREATE INDEX backups_by_path ON backups (path, field);
CREATE INDEX files_by_photo ON files (photo);
CREATE INDEX feedback_by_photo ON feedback (photo);
CREATE INDEX feedback_by_step ON feedback (step);
CREATE INDEX feedback_by_ending ON feedback (ended_by);
CREATE VIEW lessons AS
SELECT id, photo, event, CASE WHEN json_valid(event) THEN json_extract(event, '$.kind') END AS kind
FROM feedback
WHERE NOT coalesce((SELECT undone FROM history WHERE id = step), FALSE)
    AND coalesce((SELECT undone FROM history WHERE id = ended_by), TRUE);
CREATE INDEX embeddings_by_family ON embeddings (family) WHERE family IS NOT NULL;
CREATE INDEX indexed_by_embedding ON indexed (embedding);
CREATE TRIGGER words_of_new_photo AFTER INSERT ON photos BEGIN
    INSERT INTO stale_words VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER words_of_changed_photo
AFTER UPDATE OF path, missing, caption, description, writer, approved, tags ON photos BEGIN
    INSERT INTO stale_words VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER words_of_deleted_photo AFTER DELETE ON photos BEGIN
    INSERT INTO stale_words VALUES (old.id) ON CONFLICT DO NOTHING;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('photos',3);
INSERT INTO "sqlite_sequence" VALUES('embeddings',1);
COMMIT;

-- A collection after a review in the studio, as version 1 wrote it. Never edit it.
PRAGMA application_id = 1415933036;
PRAGMA user_version = 1;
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
CREATE TABLE candidates (photo INTEGER PRIMARY KEY REFERENCES photos, list TEXT NOT NULL);
INSERT INTO "candidates" VALUES(4,'[{"caption": "A cat sits beside a ball.", "words": 6, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": 0.0, "evidence": {"learned": 0.0, "match": 0.0, "coverage": 0.0}}, {"caption": "A cat sleeps.", "words": 3, "imageability": 0.5, "level": 3, "met": true, "unmet": [], "score": -0.0101, "evidence": {"learned": -0.010101010101010102, "match": 0.0, "coverage": 0.0}}]');
CREATE TABLE claims (
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    digest BLOB NOT NULL,
    photo INTEGER REFERENCES photos,
    PRIMARY KEY (path, field, digest)
) WITHOUT ROWID;
INSERT INTO "claims" VALUES(X'642E747874','txt',X'6492313D9D25C08B905F91082A168835B51D5516C35D22EC4C6568D8434B9F31',4);
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY,
    photo INTEGER REFERENCES photos,
    event TEXT NOT NULL
);
INSERT INTO "feedback" VALUES(1,4,'{"version":1,"kind":"pick","options":[["A cat sits beside a ball.",0.5,0.0,0.0,0.0],["A cat sleeps.",0.5,-0.010101010101010102,0.0,0.0]],"chosen":1}');
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    photo INTEGER REFERENCES photos,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    caption TEXT,
    own INTEGER NOT NULL,
    state TEXT                              -- what it was last brought up to date with
) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'612E747874','txt',1,17,1798519095800389963,'Untouched café.',0,'2');
INSERT INTO "files" VALUES(X'622E747874','txt',2,14,1798519095800454329,'From the file.',0,'2');
INSERT INTO "files" VALUES(X'632E747874','txt',3,8,1798519096328812424,'Outside.',0,'2');
INSERT INTO "files" VALUES(X'642E747874','txt',4,26,1798519096592217662,'A cat sits beside a bell.',1,'2');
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
);
INSERT INTO "history" VALUES(1,1,0,'file',NULL,0,'2026-12-29T04:38:15Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(2,2,0,'file',NULL,0,'2026-12-29T04:38:15Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(3,3,0,'file',NULL,0,'2026-12-29T04:38:15Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(4,1,1,'edit',NULL,0,'2026-12-29T04:38:16Z','Untouched café.',NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(5,2,1,'edit',NULL,0,'2026-12-29T04:38:16Z','From the file.',NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(6,3,1,'edit',NULL,0,'2026-12-29T04:38:16Z','Before both.',NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(7,4,0,'model',NULL,0,'2026-12-29T04:38:16Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(8,4,1,'replace','8a4a7159a3f54297b5b7d5e271c24fc8',0,'2026-12-29T04:38:16Z','A cat sits beside a ball.',NULL,1,0,'',0.6);
CREATE TABLE home (folder BLOB NOT NULL);
INSERT INTO "home" VALUES(X'2F70686F746F73');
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
);
INSERT INTO "photos" VALUES(1,X'612E706E67',94,1798519095795086156,0,0,X'1772FA3E466606C94B5F0D742927B8B74B6C111555BBF5389D0D80D61C9CC19D',NULL,NULL,'Untouched café.',NULL,NULL,1,'',0.0,2,NULL,'a.png
untouched café.');
INSERT INTO "photos" VALUES(2,X'622E706E67',96,1798519095795435244,0,0,X'6AEFA76E5D0E171538DFC898BA5FAC571A2E790A970DEAE3431EAED5AD309307',NULL,NULL,'Edited in the studio.',NULL,NULL,0,'',0.0,2,NULL,'b.png
edited in the studio.');
INSERT INTO "photos" VALUES(3,X'632E706E67',96,1798519095795630394,0,0,X'B17DFB097DC6C8B635EAF69C68DC6ABACDF005FC4A133105497BED4F8601742C',NULL,NULL,'Inside.',NULL,NULL,0,'',0.0,2,NULL,'c.png
inside.');
INSERT INTO "photos" VALUES(4,X'642E706E67',93,1798519095800215194,0,0,X'83A7C38D777E99DFDFAF193B3121EC2FEB81DE8FA125FD0DF85E90BDFA5F9569',NULL,NULL,'A cat sits beside a bell.',NULL,NULL,0,'',0.0,2,NULL,'d.png
a cat sits beside a bell.');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE writers (id INTEGER PRIMARY KEY, settings TEXT NOT NULL UNIQUE);
INSERT INTO "writers" VALUES(1,'{"model": "default", "tellwise": "0.1.0"}');
CREATE UNIQUE INDEX photos_by_path ON photos (path) WHERE NOT missing;
CREATE INDEX photos_to_review ON photos (approved, doubt DESC, path) WHERE NOT missing;
CREATE INDEX missing_pictures ON photos (picture) WHERE missing;
CREATE INDEX history_by_photo ON history (photo);
CREATE INDEX history_by_change ON history (change) WHERE change IS NOT NULL;
CREATE INDEX claims_by_photo ON claims (photo);
CREATE INDEX backups_by_path ON backups (path, field);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('photos',4);
COMMIT;

-- A collection as d19c110 wrote it, of the folder in test_migration.py. Never edit it.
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
INSERT INTO "candidates" VALUES(1,'[]');
INSERT INTO "candidates" VALUES(3,'[]');
INSERT INTO "candidates" VALUES(4,'[]');
CREATE TABLE claims (
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    digest BLOB NOT NULL,
    photo INTEGER REFERENCES photos,
    PRIMARY KEY (path, field, digest)
) WITHOUT ROWID;
INSERT INTO "claims" VALUES(X'612E747874','txt',X'9B427B957F9571FA0BA4A9FA74F175B754E7F4294863897F0CB820B5CC055010',1);
INSERT INTO "claims" VALUES(X'676F6E652E747874','txt',X'C680B91155816165580FA01E968769021A4FDE4B94EBAF3E6D2CC03F4A456E69',3);
INSERT INTO "claims" VALUES(X'4BC3B66C6E2F632E747874','txt',X'D13FA642B804716177337EB676EC26DA37A26E85FDC3075A708362E4006A7CFD',4);
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY,
    photo INTEGER REFERENCES photos,
    event TEXT NOT NULL
);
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
INSERT INTO "files" VALUES(X'4BC3B66C6E2F632E747874','txt',4,32,1798675433381277999,'A dog with the number 96971558.',1,'1');
INSERT INTO "files" VALUES(X'612E747874','txt',1,34,1798675433381433159,'A dog with the number 2530469033.',1,'1');
INSERT INTO "files" VALUES(X'622E747874','txt',2,21,1798675431506828977,'Aunt Mildred at sea.',0,'1');
INSERT INTO "files" VALUES(X'676F6E652E747874','txt',3,34,1798675433381533578,'A dog with the number 3398626907.',1,'1');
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
INSERT INTO "history" VALUES(1,2,0,'file',NULL,0,'2026-12-31T00:03:52Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(2,4,0,'model',NULL,0,'2026-12-31T00:03:53Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(3,1,0,'model',NULL,0,'2026-12-31T00:03:53Z',NULL,NULL,NULL,0,'',0.0);
INSERT INTO "history" VALUES(4,3,0,'model',NULL,0,'2026-12-31T00:03:53Z',NULL,NULL,NULL,0,'',0.0);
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
INSERT INTO "photos" VALUES(1,X'612E706E67',1258,1798675431495021745,0,0,X'274E34ED7A10DAE97CD983B51BD414BB51EEF63B64120A33E79F2530E46A12FE',X'18A7E886267AF42C97A9B45D3A50BA9A916E1F5354B645B8B56664DC6BB89ADF',NULL,'A dog with the number 2530469033.',NULL,1,0,'',0.0,1,1,'a.png
a dog with the number 2530469033.');
INSERT INTO "photos" VALUES(2,X'622E706E67',1430,1798675431496014016,0,0,X'D52ED11CDD632549FE7794271283AFA6D9EEF4F7F2FF2A8921F3703515FA7507',X'C9E4D85FA4F6A002C8FA6789459969A2D014A0FC05DADB9FD8427F01DAD9008B',NULL,'Aunt Mildred at sea.',NULL,NULL,0,'',0.0,1,NULL,'b.png
aunt mildred at sea.');
INSERT INTO "photos" VALUES(3,X'676F6E652E706E67',1080,1798675431506755669,1,0,X'19CAD6E75CB95B1854C1E9ADFC64A9EA147A916B52DEEF662334B036ECF324BE',X'34C844907A8E53F7B3AFF85F7CBD4BA5D9E263F7E83CA4AEF137061FD9BAFBB0',NULL,'A dog with the number 3398626907.',NULL,1,0,'',0.0,1,1,'gone.png
a dog with the number 3398626907.');
INSERT INTO "photos" VALUES(4,X'4BC3B66C6E2F632E706E67',1337,1798675431506133727,0,0,X'0DA717858A78AEF222044433BAD59B7EA980DB50DF28628D6E3D78994DD53202',X'C1144FA131A40300FD73769C5AFFC0F10FDD91832D2ED738598DE0240632FF0D',NULL,'A dog with the number 96971558.',NULL,1,0,'',0.0,1,1,'köln/c.png
a dog with the number 96971558.');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "runs" VALUES(1,'[{"model": "default", "tellwise": "0.1.0"}, false, false]',1);
INSERT INTO "runs" VALUES(2,'[{"model": "default", "tellwise": "0.1.0"}, false, false]',1);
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

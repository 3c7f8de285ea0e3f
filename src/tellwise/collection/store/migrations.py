"""The schema, as steps that are only ever appended. A file's version is how many it has had.

Paths are relative, with forward slashes, and held as bytes because not every name is valid text.
"""

_FIRST = """
CREATE TABLE home (folder BLOB NOT NULL);

-- A model with its settings, as JSON.
CREATE TABLE writers (id INTEGER PRIMARY KEY, settings TEXT NOT NULL UNIQUE);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
);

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
CREATE UNIQUE INDEX photos_by_path ON photos (path) WHERE NOT missing;
CREATE INDEX photos_to_review ON photos (approved, doubt DESC, path) WHERE NOT missing;
CREATE INDEX missing_pictures ON photos (picture) WHERE missing;

CREATE TABLE candidates (photo INTEGER PRIMARY KEY REFERENCES photos, list TEXT NOT NULL);

-- What a photo's text was before each change.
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
CREATE INDEX history_by_photo ON history (photo);
CREATE INDEX history_by_change ON history (change) WHERE change IS NOT NULL;

CREATE TABLE feedback (
    id INTEGER PRIMARY KEY,
    photo INTEGER REFERENCES photos,
    event TEXT NOT NULL
);

-- Each file that holds text, as it was when last read or written.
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

-- What Tellwise put, or was about to put, in a field of a file. Anything else there is a person's.
CREATE TABLE claims (
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    digest BLOB NOT NULL,
    photo INTEGER REFERENCES photos,
    PRIMARY KEY (path, field, digest)
) WITHOUT ROWID;
CREATE INDEX claims_by_photo ON claims (photo);

-- What --overwrite replaced.
CREATE TABLE backups (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    field TEXT NOT NULL,
    kind TEXT NOT NULL,
    photo INTEGER REFERENCES photos,
    content BLOB NOT NULL,
    restored INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX backups_by_path ON backups (path, field);
"""

_STATE_COLUMNS = """
-- Read from a person's file, and unchanged since.
ALTER TABLE {0} ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;
-- The studio's dials and boxes, as JSON.
ALTER TABLE {0} ADD COLUMN steering TEXT;
-- The candidates that a person turned down, as JSON.
ALTER TABLE {0} ADD COLUMN rejected TEXT NOT NULL DEFAULT '[]';
"""

_SECOND = f"""
{_STATE_COLUMNS.format("photos")}
{_STATE_COLUMNS.format("history")}
-- On an undoing: the step that Redo can still repeat.
ALTER TABLE history ADD COLUMN reverts INTEGER;

-- A text is imported if it is the one that a reading of a file left behind.
CREATE TEMPORARY TABLE imports AS
SELECT photo, coalesce(
    (SELECT caption FROM history WHERE photo = reading.photo AND id > reading.id ORDER BY id),
    (SELECT caption FROM photos WHERE id = reading.photo)
) AS caption FROM history reading WHERE reason = 'file';
UPDATE photos SET imported = TRUE WHERE writer IS NULL AND (id, caption) IN imports;
UPDATE history SET imported = TRUE WHERE writer IS NULL AND (photo, caption) IN imports;

-- The caption that the file and its photo last had in common.
ALTER TABLE files ADD COLUMN agreed TEXT;
UPDATE files SET agreed = caption WHERE own OR (photo, caption) IN imports;
UPDATE files SET state = NULL WHERE NOT own;
CREATE INDEX files_by_photo ON files (photo);
DROP TABLE imports;

ALTER TABLE candidates ADD COLUMN writer INTEGER REFERENCES writers;
-- After an undoing, they may be those of a draft that is gone.
UPDATE candidates SET writer = (SELECT writer FROM photos WHERE id = photo)
WHERE photo NOT IN (SELECT photo FROM history WHERE undone);

ALTER TABLE feedback ADD COLUMN step INTEGER REFERENCES history ON DELETE CASCADE;
ALTER TABLE feedback ADD COLUMN ended_by INTEGER REFERENCES history ON DELETE SET NULL;
CREATE INDEX feedback_by_photo ON feedback (photo);
CREATE INDEX feedback_by_step ON feedback (step);
CREATE INDEX feedback_by_ending ON feedback (ended_by);

-- The feedback that counts: its step stands, and the step that ended it does not.
CREATE VIEW lessons AS
SELECT id, photo, event, CASE WHEN json_valid(event) THEN json_extract(event, '$.kind') END AS kind
FROM feedback
WHERE NOT coalesce((SELECT undone FROM history WHERE id = step), FALSE)
    AND coalesce((SELECT undone FROM history WHERE id = ended_by), TRUE);

CREATE TABLE replacements (name TEXT NOT NULL UNIQUE, find TEXT, replacement TEXT);
INSERT INTO replacements (name)
SELECT change FROM history WHERE change IS NOT NULL GROUP BY change ORDER BY min(id);

CREATE TABLE preferences (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

UPDATE photos SET searchable = folded(searchable) WHERE searchable != folded(searchable);
"""

_THIRD = """
-- What a model found in the picture, best first, as JSON; null if it was never asked.
ALTER TABLE photos ADD COLUMN tags TEXT;
-- The fingerprint of the picture that they were found in.
ALTER TABLE photos ADD COLUMN tagged BLOB;

-- The meaning of each distinct picture. An id is never used again, so it may be held in memory.
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    picture BLOB NOT NULL UNIQUE,
    family INTEGER,                         -- shared by near-duplicates
    sketch BLOB NOT NULL,                   -- 16 by 16 greys
    vector BLOB NOT NULL                    -- signed bytes, at any scale
);
CREATE INDEX embeddings_by_family ON embeddings (family) WHERE family IS NOT NULL;

-- Each photo's file as it was when the search index last looked at it.
CREATE TABLE indexed (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest BLOB,
    pixels INTEGER,
    embedding INTEGER REFERENCES embeddings,
    error TEXT                              -- why it has no embedding
);
CREATE INDEX indexed_by_embedding ON indexed (embedding);

-- The pictures that seem to hold text.
CREATE TABLE printed (
    picture BLOB PRIMARY KEY,
    text TEXT                               -- null until it has been read
);

-- Each photo's words, by where they come from. Its rowid is the photo's id.
CREATE VIRTUAL TABLE words USING fts5 (
    person, model, tags, printed, name,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* So'"
);
-- The photos whose words the next search must take in first.
CREATE TABLE stale_words (photo INTEGER PRIMARY KEY);
INSERT INTO stale_words SELECT id FROM photos;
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
"""

MIGRATIONS = (
    ("photos, texts and files", _FIRST),
    ("steps, lessons and agreed texts", _SECOND),
    ("tags and the search index", _THIRD),
)

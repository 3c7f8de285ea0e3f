"""The batches that were run, so that one which was cut short can go on."""

from tellwise.collection.store.collection import Collection


def start(collection: Collection, job: str) -> int:
    """The same job's run if it was the last and was cut short, or else a new one."""
    db = collection.db
    last = "SELECT id FROM runs WHERE job = ? AND NOT finished AND id = (SELECT max(id) FROM runs)"
    if not db.value(last, job):
        db.rows("INSERT INTO runs (job) VALUES (?)", job)
    return int(db.value(last, job))


def note_captioned(collection: Collection, run: int, photo: int) -> None:
    collection.db.rows("UPDATE photos SET run = ? WHERE id = ?", run, photo)


def finish(collection: Collection, run: int) -> None:
    collection.db.rows("UPDATE runs SET finished = TRUE WHERE id = ?", run)

CREATE TABLE libraries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL
);

-- A patch holds a scan's own pixels, so it goes when the scan does.
CREATE TABLE library_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    library_id INTEGER NOT NULL REFERENCES libraries ON DELETE CASCADE,
    scan_id INTEGER REFERENCES scans ON DELETE CASCADE,
    mask_id INTEGER REFERENCES scans ON DELETE SET NULL,
    content TEXT NOT NULL REFERENCES arrays
);

-- A batch keeps the library and shapes as they were, so it always gives the same images.
CREATE TABLE silver_batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    library TEXT NOT NULL REFERENCES arrays,
    shapes TEXT NOT NULL REFERENCES arrays,
    settings TEXT NOT NULL,
    archive TEXT REFERENCES arrays
);

CREATE TABLE silver_batch_sources (
    batch_id INTEGER NOT NULL REFERENCES silver_batches ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE
);

CREATE TRIGGER silver_batches_go_with_their_sources AFTER DELETE ON silver_batch_sources BEGIN
    DELETE FROM silver_batches WHERE id = old.batch_id;
END;

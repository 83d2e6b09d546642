CREATE TABLE segmentations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    image_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    name TEXT NOT NULL,
    hidden INTEGER NOT NULL,
    -- The names that it began with. The edits say what became of them.
    structures TEXT NOT NULL,
    tree_settings TEXT NOT NULL,
    created REAL NOT NULL
);

CREATE INDEX segmentations_by_image ON segmentations (image_id);

-- Rows are only ever added. The key keeps two writers from both adding the next one.
CREATE TABLE edits (
    segmentation_id INTEGER NOT NULL REFERENCES segmentations ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    entry TEXT NOT NULL,
    -- Chosen by the sender, so that an edit which is sent twice is applied once.
    token TEXT,
    PRIMARY KEY (segmentation_id, revision)
);

CREATE TABLE trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    image_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    settings TEXT NOT NULL,
    grid TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    seconds REAL NOT NULL,
    pinned INTEGER NOT NULL,
    used REAL NOT NULL,
    UNIQUE (image_id, settings)
);

CREATE TABLE tree_arrays (
    tree_id INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
    name TEXT NOT NULL,
    array TEXT NOT NULL REFERENCES arrays,
    PRIMARY KEY (tree_id, name)
);

-- An experiment keeps its library and shapes as they were, so it always gives the same images.
CREATE TABLE experiments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    batch_id INTEGER REFERENCES silver_batches ON DELETE CASCADE,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    size INTEGER NOT NULL,
    library TEXT REFERENCES arrays,
    shapes TEXT REFERENCES arrays
);

CREATE TABLE experiment_sources (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE
);

-- It holds a scan's pixels, so it goes when the scan does.
CREATE TRIGGER experiments_go_with_their_sources AFTER DELETE ON experiment_sources BEGIN
    DELETE FROM experiments WHERE id = old.experiment_id;
END;

CREATE TABLE experiment_trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    image INTEGER NOT NULL,
    condition INTEGER NOT NULL,
    variant INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    mask TEXT NOT NULL,
    UNIQUE (experiment_id, image, condition, variant)
);

CREATE INDEX experiment_trials_in_order ON experiment_trials (experiment_id, id);

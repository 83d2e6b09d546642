-- `conventions` is set once every case has its outcome, and cleared when a run starts.
-- `against` is the cohort whose consensus this one's masks are scored against.
CREATE TABLE cohorts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('scans', 'upload', 'server')),
    folder TEXT NOT NULL,
    against INTEGER REFERENCES cohorts ON DELETE CASCADE,
    selection TEXT NOT NULL,
    rules TEXT NOT NULL,
    conventions TEXT
);

CREATE TABLE cohort_scans (
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    rater TEXT NOT NULL
);

CREATE TABLE cohort_uploads (
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    path TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES arrays
);

CREATE TABLE cohort_outcomes (
    id INTEGER PRIMARY KEY,
    cohort_id INTEGER NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    case_name TEXT NOT NULL,
    structure TEXT NOT NULL,
    outcome TEXT NOT NULL,
    UNIQUE (cohort_id, case_name, structure)
);

CREATE TABLE cohort_masks (
    outcome_id INTEGER NOT NULL REFERENCES cohort_outcomes ON DELETE CASCADE,
    path TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES arrays
);

CREATE TRIGGER scores_go_with_their_consensus AFTER UPDATE OF conventions ON cohorts BEGIN
    UPDATE cohorts SET conventions = NULL WHERE against = new.id;
END;

-- A consensus holds a mask's own outline, so it goes when the mask does.
CREATE TRIGGER cohort_outcomes_go_with_their_scans AFTER DELETE ON cohort_scans BEGIN
    DELETE FROM cohort_outcomes WHERE cohort_id = old.cohort_id AND case_name = old.case_name;
    UPDATE cohorts SET conventions = NULL WHERE id = old.cohort_id;
END;

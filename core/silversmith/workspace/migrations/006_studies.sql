CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'draft' CHECK (state IN ('draft', 'preparing', 'open', 'closed')),
    simulated INTEGER NOT NULL,
    design TEXT NOT NULL
);

CREATE TRIGGER designs_freeze BEFORE UPDATE OF design ON studies WHEN old.state != 'draft' BEGIN
    SELECT RAISE(ABORT, 'The design is frozen.');
END;

-- The images and references that a design names, which cannot be deleted while it does.
CREATE TABLE study_scans (
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    scan_id INTEGER NOT NULL REFERENCES scans,
    -- A silver standard that was drawn for the study, and goes when no study has it any more.
    silver INTEGER NOT NULL,
    tree_seconds REAL,
    PRIMARY KEY (study_id, scan_id)
);

CREATE TRIGGER silver_cases_go_with_their_studies AFTER DELETE ON study_scans WHEN old.silver BEGIN
    DELETE FROM scans WHERE id = old.scan_id AND hidden
    AND NOT EXISTS (SELECT 1 FROM study_scans WHERE scan_id = old.scan_id);
END;

CREATE TABLE study_log (
    id INTEGER PRIMARY KEY,
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    time REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL
);

CREATE TABLE readers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    pseudonym TEXT NOT NULL,
    -- For the study's staff only. No result carries it.
    name TEXT NOT NULL,
    seat INTEGER NOT NULL,
    -- A reader comes in by a link, of which this is the digest, or by an account.
    link TEXT UNIQUE,
    user_id INTEGER REFERENCES users ON DELETE SET NULL,
    revoked INTEGER NOT NULL DEFAULT 0,
    consented REAL,
    withdrawn REAL,
    UNIQUE (study_id, pseudonym)
);

-- An empty method stands for the study as a whole.
CREATE TABLE questionnaires (
    reader_id INTEGER NOT NULL REFERENCES readers ON DELETE CASCADE,
    moment TEXT NOT NULL,
    method TEXT NOT NULL,
    answers TEXT NOT NULL,
    PRIMARY KEY (reader_id, moment, method)
);

CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader_id INTEGER NOT NULL REFERENCES readers ON DELETE CASCADE,
    position INTEGER NOT NULL,
    session INTEGER NOT NULL,
    method TEXT NOT NULL,
    case_name TEXT NOT NULL,
    structure TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    practice INTEGER NOT NULL,
    code TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ahead',
    segmentation_id INTEGER REFERENCES segmentations,
    -- The latest submission, which stands while a reopened trial is being read again.
    submitted REAL,
    outcome TEXT,
    mask TEXT REFERENCES arrays,
    counts TEXT,
    answers TEXT NOT NULL DEFAULT '{}',
    UNIQUE (reader_id, position)
);

CREATE TRIGGER edits_go_with_their_trials AFTER DELETE ON trials BEGIN
    DELETE FROM segmentations WHERE id = old.segmentation_id;
END;

-- A page numbers its events, so that one sent twice is kept once. Commands have no page.
CREATE TABLE trial_events (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
    page TEXT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    UNIQUE (trial_id, page, number)
);

CREATE TRIGGER events_never_change BEFORE UPDATE ON trial_events BEGIN
    SELECT RAISE(ABORT, 'Events are only ever added.');
END;

CREATE TRIGGER events_go_only_with_their_trials BEFORE DELETE ON trial_events
WHEN EXISTS (SELECT 1 FROM trials WHERE id = old.trial_id) BEGIN
    SELECT RAISE(ABORT, 'Events are only ever added.');
END;

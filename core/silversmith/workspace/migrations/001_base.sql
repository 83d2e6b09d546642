-- Times are seconds since 1970. Ids are never used twice, so an old link cannot reach a new row.

CREATE TABLE migrations (number INTEGER PRIMARY KEY);

CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL);

-- A column holds an array by referring to this table, which keeps the array's file alive.
CREATE TABLE arrays (key TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;

-- Arrays that may have lost their last reference. Emptied before each commit.
CREATE TABLE released_arrays (key TEXT);

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL CHECK (role IN ('administrator', 'researcher', 'reader')),
    active INTEGER NOT NULL DEFAULT 1,
    -- The one person of a workspace without accounts, who becomes its first administrator.
    is_local INTEGER NOT NULL DEFAULT 0,
    password_hash TEXT
);

INSERT INTO users (name, folded_name, role, is_local) VALUES ('local', 'local', 'administrator', 1);

CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject)
);

-- Tokens are kept as digests, so a copy of the database signs no one in.
CREATE TABLE sign_ins (
    digest TEXT PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires REAL NOT NULL
);

CREATE TABLE invitations (
    digest TEXT PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires REAL NOT NULL
);

CREATE TABLE sign_in_attempts (
    id INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    time REAL NOT NULL
);

CREATE TABLE projects (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);

CREATE TABLE members (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (project_id, user_id)
);

-- Without foreign keys: entries outlive what they describe.
CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    project_id INTEGER
);

CREATE TABLE allowed_folders (path TEXT PRIMARY KEY);

CREATE TABLE scans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    image_id INTEGER REFERENCES scans ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('image', 'mask', 'labels')),
    hidden INTEGER NOT NULL,
    array TEXT NOT NULL REFERENCES arrays,
    thumbnail TEXT NOT NULL REFERENCES arrays,
    grid TEXT NOT NULL,
    channels INTEGER NOT NULL,
    dtype TEXT NOT NULL,
    details TEXT NOT NULL,
    created REAL NOT NULL
);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    arguments TEXT NOT NULL,
    title TEXT NOT NULL,
    subject TEXT,
    memory INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued'
        CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    -- Counts starts. Only the process of the latest attempt may write.
    attempt INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    checkpoint TEXT NOT NULL DEFAULT 'null',
    result TEXT NOT NULL DEFAULT 'null',
    error TEXT,
    created REAL NOT NULL,
    started REAL,
    ended REAL
);

CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_subject ON jobs (project_id, subject);
CREATE INDEX jobs_by_turn ON jobs (user_id, batch, started);

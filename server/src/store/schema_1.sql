CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    admin INTEGER NOT NULL,
    -- SHA-256. Null once the user is revoked.
    token_hash BLOB,
    -- SHA-256 of the invitation, and the salt that makes the token of it. Both are null once it is used.
    invitation_hash BLOB UNIQUE,
    salt TEXT,
    -- The sum of the bytes of the user's jobs and hand-ins, kept by the triggers below.
    stored_bytes INTEGER NOT NULL DEFAULT 0
);

-- Times are milliseconds since 1970.
CREATE TABLE jobs (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    user INTEGER NOT NULL REFERENCES users,
    request_id TEXT,
    -- SHA-256 of the request, which tells a repeated call from a reused request id.
    digest BLOB NOT NULL,
    main TEXT NOT NULL,
    -- An encoded Limits.
    limits BLOB NOT NULL,
    submitted INTEGER NOT NULL,
    restarts INTEGER NOT NULL DEFAULT 0,
    cancelled INTEGER NOT NULL DEFAULT 0,
    keeps_request INTEGER NOT NULL,
    -- SHA-256 of the secret in the link to the result, if there is one.
    link_hash BLOB,
    bytes INTEGER NOT NULL,
    finished INTEGER,
    -- How many pieces the result has.
    chunks INTEGER NOT NULL DEFAULT 0,
    -- An encoded Event.
    last_event BLOB,
    UNIQUE (user, request_id)
);
CREATE INDEX jobs_by_user ON jobs (user);
CREATE INDEX jobs_by_end ON jobs (finished, user);
CREATE UNIQUE INDEX jobs_by_link ON jobs (link_hash) WHERE link_hash IS NOT NULL;

-- Until a job finishes, its one piece is its encoded SubmitJobRequest. Then its pieces are the chunks of its result,
-- from position 0, and a request that is kept is at -1.
CREATE TABLE pieces (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (job, position)
);

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    -- An encoded Assignment.
    terms BLOB NOT NULL
);

-- A job that has a row here is kept.
CREATE TABLE hand_ins (
    job INTEGER PRIMARY KEY REFERENCES jobs,
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    -- An encoded Solution.
    solution BLOB NOT NULL
);
CREATE INDEX hand_ins_by_assignment ON hand_ins (assignment);

CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    UPDATE users SET stored_bytes = stored_bytes + new.bytes WHERE id = new.user;
END;
CREATE TRIGGER job_resized AFTER UPDATE OF bytes ON jobs BEGIN
    UPDATE users SET stored_bytes = stored_bytes + new.bytes - old.bytes WHERE id = new.user;
END;
CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    UPDATE users SET stored_bytes = stored_bytes - old.bytes WHERE id = old.user;
END;
CREATE TRIGGER hand_in_added AFTER INSERT ON hand_ins BEGIN
    UPDATE users SET stored_bytes = stored_bytes + length(new.solution) WHERE id = (SELECT user FROM jobs WHERE serial = new.job);
END;
CREATE TRIGGER hand_in_removed AFTER DELETE ON hand_ins BEGIN
    UPDATE users SET stored_bytes = stored_bytes - length(old.solution) WHERE id = (SELECT user FROM jobs WHERE serial = old.job);
END;

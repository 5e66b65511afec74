-- Each migration is a version of the stored format, and is the same SQL for SQLite and PostgreSQL.
-- Times are microseconds since 1970.

-- +goose Up
CREATE TABLE installation (id TEXT NOT NULL);

CREATE TABLE jobs (
    id              TEXT PRIMARY KEY, -- a version 7 UUID, so ids sort by age
    version         INTEGER NOT NULL, -- of the format that the job was written in
    owner           TEXT NOT NULL,
    idempotency_key TEXT,
    status          TEXT NOT NULL,
    queue           TEXT NOT NULL,
    entry           BIGINT NOT NULL,  -- in river_job
    attempt         INTEGER NOT NULL DEFAULT 1,
    crashes         INTEGER NOT NULL DEFAULT 0,
    beats           BIGINT NOT NULL DEFAULT 0,
    created_at      BIGINT NOT NULL,
    started_at      BIGINT,
    finished_at     BIGINT,
    progress        TEXT,
    outcome         TEXT,
    blobs           TEXT NOT NULL,
    request         TEXT NOT NULL
);
CREATE INDEX jobs_by_owner ON jobs (owner, id);
CREATE INDEX jobs_by_status ON jobs (status, owner, id);
CREATE INDEX jobs_by_end ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE history (
    job_id      TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    first_epoch INTEGER NOT NULL,
    last_epoch  INTEGER NOT NULL,
    lines       TEXT NOT NULL,
    PRIMARY KEY (job_id, last_epoch)
);

CREATE TABLE models (
    job_id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    model  TEXT NOT NULL
);

CREATE TABLE blobs (
    name TEXT PRIMARY KEY,
    jobs INTEGER NOT NULL -- how many use it
);

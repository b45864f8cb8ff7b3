-- A designer's unchecked files for the next version of a process.
CREATE TABLE model_drafts (
    tenant INTEGER NOT NULL,
    process TEXT NOT NULL,
    revision INTEGER NOT NULL,
    name TEXT,
    base_version INTEGER,
    saved_at BIGINT NOT NULL,
    saved_by BIGINT NOT NULL,
    files BLOB NOT NULL,
    PRIMARY KEY (tenant, process)
);

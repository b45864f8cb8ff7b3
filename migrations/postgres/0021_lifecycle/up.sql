-- A tenant's periods, and how far the present pass has come. Each removal swaps the revision, so none follows a change.
CREATE TABLE retention (
    tenant INTEGER NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    data BYTEA NOT NULL
);

-- Until its logs have been gone through, an erasure holds the names that it looks for.
CREATE TABLE erasures (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- For as long: the roots from which it has taken business data, each with the texts that were in that.
CREATE TABLE erased_roots (
    tenant INTEGER NOT NULL,
    erasure BIGINT NOT NULL,
    root BIGINT NOT NULL,
    secrets BYTEA NOT NULL,
    PRIMARY KEY (tenant, erasure, root)
);

ALTER TABLE attachments ADD COLUMN uploader BIGINT NOT NULL DEFAULT 0;
-- Two submissions at the same moment can cite one upload, which then goes with the last of their roots.
CREATE INDEX attachments_by_file ON attachments (tenant, file);

-- A migration or a repair of many roots. `plan` is JSON. `choice` holds the roots' ids, until the batch ends.
CREATE TABLE batches (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    kind SMALLINT NOT NULL,
    process TEXT,
    started_at BIGINT NOT NULL,
    started_by BIGINT NOT NULL,
    api_key BIGINT,
    total BIGINT NOT NULL,
    plan TEXT NOT NULL,
    choice BLOB,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX batches_by_process ON batches (tenant, process, id) WHERE process IS NOT NULL;

-- Swapped in the commit of each page of roots, so no root is counted twice, and none is changed after a pause.
CREATE TABLE batch_progress (
    tenant INTEGER NOT NULL,
    batch BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    status SMALLINT NOT NULL,
    ended_at BIGINT,
    results BLOB NOT NULL,
    PRIMARY KEY (tenant, batch)
) WITHOUT ROWID;
CREATE INDEX unfinished_batches ON batch_progress (tenant, batch) WHERE ended_at IS NULL;

-- What became of each root. The groups of blocked ones are negative. `message` is null where it is the group's.
CREATE TABLE batch_results (
    tenant INTEGER NOT NULL,
    batch BIGINT NOT NULL,
    result_group BIGINT NOT NULL,
    root BIGINT NOT NULL,
    message BLOB,
    PRIMARY KEY (tenant, batch, result_group, root)
) WITHOUT ROWID;

-- The versions that no longer start. A deleted one is hidden too, but the instances that ended on it still read its model.
CREATE TABLE retirements (
    tenant INTEGER NOT NULL,
    definition BIGINT NOT NULL,
    is_deleted BOOLEAN NOT NULL,
    PRIMARY KEY (tenant, definition)
) WITHOUT ROWID;

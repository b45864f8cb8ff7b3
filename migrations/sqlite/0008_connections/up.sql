-- `hosts` lists, separated by blanks, the origins to which the value may be sent.
CREATE TABLE secrets (
    tenant INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    updated_by BIGINT NOT NULL,
    name TEXT NOT NULL,
    hosts TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE http_connections (
    tenant INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    updated_by BIGINT NOT NULL,
    name TEXT NOT NULL,
    settings BLOB NOT NULL,
    sealed BLOB,
    PRIMARY KEY (tenant, name)
);

-- The jobs that a worker can lease now, in the order in which they are given out. One that is leased, rests after a
-- failure or is suspended has no row, so however many of those there are, nobody has to skip them.
CREATE TABLE job_queue (
    tenant INTEGER NOT NULL,
    rank BIGINT NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    part BIGINT NOT NULL,
    definition BIGINT NOT NULL,
    topic TEXT NOT NULL,
    PRIMARY KEY (tenant, topic, rank, root, serial)
) WITHOUT ROWID;

-- Likewise the requests of HTTP steps, by the connection or origin that they go to.
CREATE TABLE call_queue (
    tenant INTEGER NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    part BIGINT NOT NULL,
    destination TEXT NOT NULL,
    PRIMARY KEY (tenant, destination, root, serial)
) WITHOUT ROWID;

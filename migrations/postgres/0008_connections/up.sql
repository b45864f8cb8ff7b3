-- `hosts` lists, separated by blanks, the origins to which the value may be sent.
CREATE TABLE secrets (
    tenant INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    updated_by BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    hosts TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE http_connections (
    tenant INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    updated_by BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    settings BYTEA NOT NULL,
    sealed BYTEA,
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
    topic TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, topic, rank, root, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

-- Likewise the requests of HTTP steps, by the connection or origin that they go to.
CREATE TABLE call_queue (
    tenant INTEGER NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    part BIGINT NOT NULL,
    destination TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, destination, root, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

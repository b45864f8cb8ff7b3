-- Every table here is written through one group commit. A predicate such as `process IS NOT NULL` on a column that is
-- never null keeps the planner from taking that index for a look-up by primary key while it has no statistics.

-- A root has serial 0, and its `state` is the head of everything that it calls. A called instance's `state` is the last
-- word on it, and its `revision` is the root's when it began.
CREATE TABLE instances (
    tenant INTEGER NOT NULL,
    status SMALLINT NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    definition BIGINT NOT NULL,
    caller BIGINT,
    process TEXT COLLATE "C" NOT NULL,
    business_key TEXT COLLATE "C",
    idempotency_key TEXT COLLATE "C",
    quarantine TEXT,
    state BYTEA NOT NULL,
    PRIMARY KEY (tenant, root, serial)
) WITH (toast_tuple_target = 8160);
CREATE INDEX instances_by_process ON instances (tenant, process, root, serial) WHERE process IS NOT NULL;
-- Completed instances are the great majority, so any other index finds them as fast.
CREATE INDEX instances_by_status ON instances (tenant, status, root, serial) WHERE status <> 2;
CREATE INDEX instances_by_business_key ON instances (tenant, business_key, root, serial) WHERE business_key IS NOT NULL;
CREATE UNIQUE INDEX instances_by_idempotency_key ON instances (tenant, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- What has spilled out of a head: parts have positive ids, and large values negative ones.
CREATE TABLE records (
    tenant INTEGER NOT NULL,
    root BIGINT NOT NULL,
    id BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, root, id)
);

-- A row for each command. Business data is kept apart from the events, so that it can be erased.
-- Here and below, `tenant` follows the wider columns where it would otherwise be padded.
CREATE TABLE history (
    root BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor BIGINT,
    tenant INTEGER NOT NULL,
    events BYTEA NOT NULL,
    event_values BYTEA,
    PRIMARY KEY (tenant, root, revision)
) WITH (toast_tuple_target = 8160);

CREATE TABLE tasks (
    tenant INTEGER NOT NULL,
    status SMALLINT NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    instance BIGINT NOT NULL,
    since BIGINT NOT NULL,
    due_at BIGINT,
    decided_by BIGINT,
    decided_at BIGINT,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, root, serial)
);
CREATE INDEX tasks_by_age ON tasks (tenant, status, since, root, serial) WHERE status IS NOT NULL;
-- Only an open task has a `due_at`.
CREATE INDEX tasks_by_due_time ON tasks (tenant, due_at, root, serial) WHERE due_at IS NOT NULL;
CREATE INDEX tasks_by_decider ON tasks (tenant, decided_by, decided_at) WHERE decided_by IS NOT NULL;

-- The tasks that a user or role can act on now, oldest first.
CREATE TABLE inbox (
    tenant INTEGER NOT NULL,
    since BIGINT NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    audience TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, audience, since, root, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

-- The users and roles that may read a root, each with the element whose form they were given. The start's is ''.
CREATE TABLE readers (
    root BIGINT NOT NULL,
    instance BIGINT NOT NULL,
    definition BIGINT NOT NULL,
    tenant INTEGER NOT NULL,
    audience TEXT COLLATE "C" NOT NULL,
    element TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, audience, root, instance, element)
);

-- The open waits that are searched for, and those outside their root's head. One without a name is not to be found.
CREATE TABLE waits (
    tenant INTEGER NOT NULL,
    kind SMALLINT NOT NULL,
    root BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    since BIGINT NOT NULL,
    name TEXT COLLATE "C",
    correlation_key TEXT COLLATE "C",
    business_key TEXT COLLATE "C",
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, root, kind, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX waits_by_kind ON waits (tenant, kind, root, serial) WHERE name IS NOT NULL;
CREATE INDEX waits_by_name ON waits (tenant, kind, name, root, serial) WHERE name IS NOT NULL;
CREATE INDEX waits_by_correlation_key ON waits (tenant, kind, name, correlation_key, root, serial)
    WHERE correlation_key IS NOT NULL;
CREATE INDEX waits_by_business_key ON waits (tenant, kind, name, business_key, root, serial)
    WHERE business_key IS NOT NULL;

-- What workers must do, and when. Claiming a chore postpones it, so one whose worker died comes round again.
CREATE TABLE chores (
    tenant INTEGER NOT NULL,
    lane SMALLINT NOT NULL,
    subject BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, lane, subject, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX chores_by_due_time ON chores (lane, tenant, due_at, subject, serial) WHERE due_at IS NOT NULL;

-- Revision 1 waits for a taker, who looks under its `route`. Revision 2 is consumed.
CREATE TABLE messages (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    route TEXT COLLATE "C",
    idempotency_key TEXT COLLATE "C",
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX messages_by_route ON messages (tenant, name, route, id) WHERE route IS NOT NULL;
CREATE UNIQUE INDEX messages_by_idempotency_key ON messages (tenant, name, idempotency_key)
    WHERE idempotency_key IS NOT NULL;

-- The roots that a signal has reached, so that a page which is delivered again reaches none of them twice.
CREATE TABLE signal_receipts (
    tenant INTEGER NOT NULL,
    signal BIGINT NOT NULL,
    root BIGINT NOT NULL,
    PRIMARY KEY (tenant, signal, root)
);

-- The named events that scripts have emitted.
CREATE TABLE emitted_events (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- Fails the statement that calls it, and so its whole commit, if a compare-and-swap has passed over a row.
CREATE FUNCTION expect_swapped(swapped BIGINT, expected BIGINT) RETURNS VOID LANGUAGE plpgsql AS $$
BEGIN
    IF swapped <> expected THEN
        RAISE unique_violation USING MESSAGE = 'another node changed the row first';
    END IF;
END
$$;

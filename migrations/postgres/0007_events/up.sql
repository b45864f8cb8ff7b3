ALTER TABLE tenants ADD COLUMN integration_revision BIGINT NOT NULL DEFAULT 0;

-- Webhooks in both directions, and feeds. A deleted one keeps its row until the rows that it owns are gone.
CREATE TABLE integrations (
    tenant INTEGER NOT NULL,
    is_sending BOOLEAN NOT NULL,
    id BIGINT NOT NULL,
    deleted_at BIGINT,
    last_position BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- The outbox, and afterwards the log: a row for each event and webhook, written in the commit that caused the event.
-- Only a pending one has `due_at`. Claiming postpones it, and the new time is the lease that the outcome must show.
CREATE TABLE deliveries (
    tenant INTEGER NOT NULL,
    status SMALLINT NOT NULL,
    tries SMALLINT NOT NULL,
    integration BIGINT NOT NULL,
    id BIGINT NOT NULL,
    due_at BIGINT,
    kind TEXT NOT NULL,
    attempts BYTEA,
    body BYTEA NOT NULL,
    PRIMARY KEY (tenant, integration, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX deliveries_by_due_time ON deliveries (tenant, integration, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_status ON deliveries (tenant, integration, status, id) WHERE status IS NOT NULL;

-- Commits end in another order than their ids, so an event has position 0 until a reader, holding the feed's row, has
-- seen it and given it the next one.
CREATE TABLE feed_events (
    tenant INTEGER NOT NULL,
    integration BIGINT NOT NULL,
    id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (tenant, integration, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX feed_events_by_position ON feed_events (tenant, integration, position, id) WHERE position IS NOT NULL;

-- What has arrived at an inbound webhook. `accepted_as` is the sender's id, if the delivery had its effect.
CREATE TABLE arrivals (
    tenant INTEGER NOT NULL,
    integration BIGINT NOT NULL,
    id BIGINT NOT NULL,
    accepted_as TEXT COLLATE "C",
    data BYTEA NOT NULL,
    PRIMARY KEY (tenant, integration, id)
);
CREATE UNIQUE INDEX arrivals_by_senders_id ON arrivals (tenant, integration, accepted_as) WHERE accepted_as IS NOT NULL;

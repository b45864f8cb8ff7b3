CREATE INDEX users_by_email ON users (tenant, lower(email)) WHERE email IS NOT NULL;

-- The queue and the log in one: a row for each recipient. Only queued mail is due, and claiming it postpones it.
CREATE TABLE mails (
    tenant INTEGER NOT NULL,
    status SMALLINT NOT NULL,
    id BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT,
    attempts BIGINT NOT NULL,
    error TEXT,
    letter BLOB NOT NULL,
    PRIMARY KEY (tenant, id, serial)
);
CREATE INDEX mails_by_status ON mails (tenant, status, id, serial);
CREATE INDEX mails_by_due_time ON mails (tenant, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE mail_settings (
    tenant INTEGER NOT NULL PRIMARY KEY,
    settings BLOB NOT NULL
);

-- Only those that differ from the built-in ones.
CREATE TABLE mail_templates (
    tenant INTEGER NOT NULL,
    kind SMALLINT NOT NULL,
    language SMALLINT NOT NULL,
    template BLOB NOT NULL,
    PRIMARY KEY (tenant, kind, language)
);

CREATE TABLE preferences (
    tenant INTEGER NOT NULL,
    user_id BIGINT NOT NULL,
    choices BLOB NOT NULL,
    PRIMARY KEY (tenant, user_id)
);

-- When a tenant's administrators were last told of incidents.
CREATE TABLE incident_alerts (
    tenant INTEGER NOT NULL PRIMARY KEY,
    told_at BIGINT NOT NULL
);

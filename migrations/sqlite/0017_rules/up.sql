CREATE TABLE shared_rules (
    tenant INTEGER NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    is_latest BOOLEAN NOT NULL,
    code TEXT NOT NULL,
    deployed_at BIGINT NOT NULL,
    deployed_by BIGINT NOT NULL,
    PRIMARY KEY (tenant, name, version)
);

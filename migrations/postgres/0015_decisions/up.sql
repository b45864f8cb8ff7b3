-- DMN files as they were deployed.
CREATE TABLE decision_files (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE decisions (
    tenant INTEGER NOT NULL,
    decision TEXT COLLATE "C" NOT NULL,
    version INTEGER NOT NULL,
    is_latest BOOLEAN NOT NULL,
    name TEXT,
    deployment BIGINT NOT NULL,
    deployed_at BIGINT NOT NULL,
    deployed_by BIGINT NOT NULL,
    file BIGINT NOT NULL,
    PRIMARY KEY (tenant, decision, version)
);

-- The decisions that came together with a version of a process, if that binds any by deployment.
CREATE TABLE decision_companions (
    tenant INTEGER NOT NULL,
    definition BIGINT NOT NULL,
    decision TEXT COLLATE "C" NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (tenant, definition, decision)
);

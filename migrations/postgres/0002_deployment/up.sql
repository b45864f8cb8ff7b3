-- One row for each version of each process. A row never changes.
CREATE TABLE definitions (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    version INTEGER NOT NULL,
    name TEXT,
    deployment BIGINT NOT NULL,
    deployed_at BIGINT NOT NULL,
    deployed_by BIGINT NOT NULL,
    source BIGINT NOT NULL,
    model TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX definitions_by_version ON definitions (tenant, process, version);

-- Each process's latest version.
CREATE TABLE processes (
    tenant INTEGER NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    definition BIGINT NOT NULL,
    PRIMARY KEY (tenant, process)
);

-- Files as they were deployed. A file has the id of the first definition that came from it.
CREATE TABLE sources (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- The versions that were deployed together, changed or not, for calls that are bound to their deployment.
CREATE TABLE companions (
    tenant INTEGER NOT NULL,
    deployment BIGINT NOT NULL,
    definition BIGINT NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, definition, deployment)
);
CREATE INDEX companions_by_deployment ON companions (tenant, deployment, process, definition);

-- The latest version of each form that came as a file of its own.
CREATE TABLE forms (
    tenant INTEGER NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    deployment BIGINT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- The processes whose latest version carries a copy of a form above.
CREATE TABLE form_uses (
    tenant INTEGER NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    form TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, process, form)
);
CREATE INDEX form_uses_by_form ON form_uses (tenant, form, process);

-- The message, signal and timer start events of each process's latest version.
CREATE TABLE starts (
    tenant INTEGER NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    element TEXT COLLATE "C" NOT NULL,
    definition BIGINT NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    name TEXT COLLATE "C",
    schedule TEXT,
    occurrence BIGINT,
    due_at BIGINT,
    PRIMARY KEY (tenant, process, element)
);
CREATE INDEX starts_by_name ON starts (tenant, kind, name);
CREATE INDEX starts_by_due_time ON starts (tenant, due_at) WHERE due_at IS NOT NULL;

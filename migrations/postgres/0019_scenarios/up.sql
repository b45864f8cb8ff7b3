-- The files of scenarios that were last deployed with a process.
CREATE TABLE scenario_files (
    tenant INTEGER NOT NULL,
    process TEXT COLLATE "C" NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tenant, process, position)
);

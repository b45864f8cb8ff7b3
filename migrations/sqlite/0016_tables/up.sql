-- The definitions of tenants' tables, as JSON. Their rows all lie in `table_rows`: none becomes a table of the database.
CREATE TABLE table_definitions (
    tenant INTEGER NOT NULL,
    table_key TEXT NOT NULL,
    id BIGINT NOT NULL,
    version INTEGER NOT NULL,
    definition TEXT NOT NULL,
    PRIMARY KEY (tenant, table_key)
);

-- Swapped whenever rows come or go, so that none is added under a definition that has been replaced.
CREATE TABLE table_revisions (
    tenant INTEGER NOT NULL,
    table_id BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    row_count BIGINT NOT NULL,
    PRIMARY KEY (tenant, table_id)
) WITHOUT ROWID;

-- A deleted row stays without its data, so that a swap by someone who read it earlier fails.
CREATE TABLE table_rows (
    tenant INTEGER NOT NULL,
    table_id BIGINT NOT NULL,
    row_key TEXT NOT NULL,
    revision BIGINT NOT NULL,
    data BLOB,
    PRIMARY KEY (tenant, table_id, row_key)
) WITHOUT ROWID;

-- The words in the rows' cells.
CREATE TABLE table_terms (
    tenant INTEGER NOT NULL,
    table_id BIGINT NOT NULL,
    term TEXT NOT NULL,
    column_name TEXT NOT NULL,
    row_key TEXT NOT NULL,
    PRIMARY KEY (tenant, table_id, term, column_name, row_key)
) WITHOUT ROWID;

-- The values that are taken in unique columns.
CREATE TABLE table_claims (
    tenant INTEGER NOT NULL,
    table_id BIGINT NOT NULL,
    column_name TEXT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (tenant, table_id, column_name, claim)
) WITHOUT ROWID;

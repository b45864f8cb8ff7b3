-- What commits have added to the figures. A worker folds it into `tallies`, so that no two commits contend for a row.
CREATE TABLE tally_log (
    tenant INTEGER NOT NULL,
    root BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (tenant, root, revision)
) WITHOUT ROWID;

-- A day is written YYYYMMDD, in the tenant's zone. What is open now has day 0, and a whole instance an empty element.
CREATE TABLE tallies (
    tenant INTEGER NOT NULL,
    measure SMALLINT NOT NULL,
    day BIGINT NOT NULL,
    definition BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    millis BIGINT NOT NULL,
    element TEXT NOT NULL,
    PRIMARY KEY (tenant, measure, day, definition, element)
) WITHOUT ROWID;

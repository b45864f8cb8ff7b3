-- A report that someone has saved. `report` is its definition, as JSON.
CREATE TABLE report_views (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    owner BIGINT NOT NULL,
    is_shared BOOLEAN NOT NULL,
    name TEXT NOT NULL,
    report TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX report_views_by_owner ON report_views (tenant, owner);
CREATE INDEX report_views_shared ON report_views (tenant, is_shared);

-- A digest holds what totals need of the roots of one process with `after_root < root <= last_root`. It is derived, so
-- any may be deleted together with its columns, and the next report makes it again.
CREATE TABLE digests (
    tenant INTEGER NOT NULL,
    process TEXT NOT NULL,
    id BIGINT NOT NULL,
    after_root BIGINT NOT NULL,
    last_root BIGINT NOT NULL,
    roots BIGINT NOT NULL,
    live BIGINT NOT NULL,
    restarts BIGINT NOT NULL,
    counted_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, process, id)
);

-- One field's values. The field with no name lists the roots.
CREATE TABLE digest_columns (
    tenant INTEGER NOT NULL,
    digest BIGINT NOT NULL,
    field TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (tenant, digest, field)
);

-- Each time that an ended root was reopened, which outdates the digest that holds it.
CREATE TABLE restarts (
    tenant INTEGER NOT NULL,
    process TEXT NOT NULL,
    root BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (tenant, process, root, revision)
);

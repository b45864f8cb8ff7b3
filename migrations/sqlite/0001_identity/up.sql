-- The key that signs tokens, shared by all nodes and encrypted under the secret key with this fingerprint.
CREATE TABLE signing_keys (
    fingerprint TEXT NOT NULL PRIMARY KEY,
    sealed BLOB NOT NULL
) WITHOUT ROWID;

-- The revisions rise with every change that a node may have cached.
CREATE TABLE tenants (
    id INTEGER NOT NULL PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    time_zone TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    people_revision BIGINT NOT NULL,
    process_revision BIGINT NOT NULL
);

-- The platform's own row holds the operator's account. No slug can name it.
INSERT INTO tenants VALUES (0, '', 'Platform', 'UTC', 0, 0, 0);

CREATE TABLE users (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    username TEXT NOT NULL,
    folded_username TEXT NOT NULL,
    name TEXT,
    email TEXT,
    password_hash TEXT,
    enabled BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    signed_in_at BIGINT,
    PRIMARY KEY (tenant, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX users_by_username ON users (tenant, folded_username);

CREATE TABLE roles (
    tenant INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
) WITHOUT ROWID;

CREATE TABLE user_roles (
    tenant INTEGER NOT NULL,
    user_id BIGINT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (tenant, user_id, role)
) WITHOUT ROWID;
CREATE INDEX user_roles_by_role ON user_roles (tenant, role, user_id);

-- One row for each sign-in. Only the refresh token of the current generation is good.
CREATE TABLE sessions (
    tenant INTEGER NOT NULL,
    user_id BIGINT NOT NULL,
    id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, user_id, id)
) WITHOUT ROWID;

-- With a rowid, or SQLite would rather walk the whole log than use the index of a filter.
CREATE TABLE audit (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor BIGINT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    forced BOOLEAN NOT NULL,
    PRIMARY KEY (tenant, id)
);

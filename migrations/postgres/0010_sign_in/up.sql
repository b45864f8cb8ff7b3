-- Invitations and password resets: a user's latest of each, as a digest.
CREATE TABLE password_links (
    tenant INTEGER NOT NULL,
    purpose SMALLINT NOT NULL,
    user_id BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    PRIMARY KEY (tenant, user_id, purpose)
);

CREATE TABLE oidc_providers (
    tenant INTEGER NOT NULL PRIMARY KEY,
    settings BYTEA NOT NULL
);

-- Which user a provider's subject is.
CREATE TABLE oidc_subjects (
    tenant INTEGER NOT NULL,
    user_id BIGINT NOT NULL,
    issuer TEXT COLLATE "C" NOT NULL,
    subject TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, issuer, subject)
);
CREATE UNIQUE INDEX oidc_subjects_by_user ON oidc_subjects (tenant, user_id, issuer);

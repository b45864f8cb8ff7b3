-- Only the SHA-256 of a key is kept. `powers` is JSON. A revoked key stays, because records name it.
CREATE TABLE api_keys (
    tenant INTEGER NOT NULL,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    digest BYTEA NOT NULL,
    powers TEXT NOT NULL,
    created_by BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT,
    last_used_at BIGINT,
    PRIMARY KEY (tenant, id)
);

-- The key with which the request was made, whether for itself or for the user who is the actor.
ALTER TABLE history ADD COLUMN api_key BIGINT;
ALTER TABLE audit ADD COLUMN api_key BIGINT;
CREATE INDEX audit_by_api_key ON audit (tenant, api_key, id) WHERE api_key IS NOT NULL;

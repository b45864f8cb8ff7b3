-- The keys under which an imported tenant's secrets were sealed before it came here, sealed under its own.
ALTER TABLE tenants ADD COLUMN inherited_keys BYTEA;

-- When a worker next removes the tenant's rows. Whoever is importing or removing them keeps postponing it.
ALTER TABLE tenants ADD COLUMN removal_due_at BIGINT;
ALTER TABLE tenants ADD COLUMN rows_to_remove BIGINT;
ALTER TABLE tenants ADD COLUMN rows_removed BIGINT NOT NULL DEFAULT 0;
CREATE INDEX tenants_by_removal ON tenants (removal_due_at) WHERE removal_due_at IS NOT NULL;

-- An imported key still names the number that its tenant had elsewhere.
CREATE INDEX api_keys_by_digest ON api_keys (digest) WHERE digest IS NOT NULL;

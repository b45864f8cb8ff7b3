-- Nothing runs for a tenant whose status is not 0. Its limits are JSON, and hold only what the operator has changed.
ALTER TABLE tenants ADD COLUMN status SMALLINT NOT NULL DEFAULT 0;
ALTER TABLE tenants ADD COLUMN limits TEXT;

-- An estimate, which a worker measures anew now and then.
ALTER TABLE tenants ADD COLUMN storage_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tenants ADD COLUMN storage_measured_at BIGINT;

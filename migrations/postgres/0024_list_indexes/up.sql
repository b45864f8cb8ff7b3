CREATE INDEX audit_by_action ON audit (tenant, action, id) WHERE action IS NOT NULL;
-- By the action up to its dot.
CREATE INDEX audit_by_noun ON audit (tenant, rtrim(action, 'abcdefghijklmnopqrstuvwxyz_'), id) WHERE action <> '';
CREATE INDEX forced_acts ON audit (tenant, id) WHERE forced;

CREATE INDEX batches_by_kind ON batches (tenant, kind, id) WHERE kind IS NOT NULL;

CREATE INDEX latest_decisions ON decisions (tenant, decision) WHERE is_latest;
CREATE INDEX latest_shared_rules ON shared_rules (tenant, name) WHERE is_latest;

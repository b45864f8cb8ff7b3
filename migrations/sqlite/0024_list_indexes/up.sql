-- Unless they are partial, SQLite prefers the primary key to these whenever a period is given too.
DROP INDEX audit_by_actor;
DROP INDEX audit_by_subject;
CREATE INDEX audit_by_actor ON audit (tenant, actor, id) WHERE actor IS NOT NULL;
CREATE INDEX audit_by_subject ON audit (tenant, subject, id) WHERE subject IS NOT NULL;
CREATE INDEX audit_by_action ON audit (tenant, action, id) WHERE action IS NOT NULL;
-- By the action up to its dot.
CREATE INDEX audit_by_noun ON audit (tenant, rtrim(action, 'abcdefghijklmnopqrstuvwxyz_'), id) WHERE action <> '';
CREATE INDEX forced_acts ON audit (tenant, id) WHERE forced;

CREATE INDEX batches_by_kind ON batches (tenant, kind, id);

CREATE INDEX latest_decisions ON decisions (tenant, decision) WHERE is_latest;
CREATE INDEX latest_shared_rules ON shared_rules (tenant, name) WHERE is_latest;

// What sharding by tenant needs of the schema and of commands.

import assert from "node:assert/strict";
import { ALLOW_LOOPBACK, eventually, journey, sql } from "../harness/index.mjs";
import { act, line, look, start } from "../harness/processes.mjs";
import { Receiver } from "../harness/receiver.mjs";

const ON_POSTGRES = { on: "postgres", env: ALLOW_LOOPBACK };
const OWN_TABLES = "pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace";
const HAS_TENANT =
  "EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'tenant' AND attnotnull)";

journey(
  "the tenant leads every primary key and unique index, and nothing else ties tenants together",
  async ({ databaseUrl }) => {
    const names = async (statement) => (await sql(databaseUrl, `${statement} ORDER BY 1`)).split("\n").filter(Boolean);
    assert.deepEqual(await names(`SELECT relname FROM ${OWN_TABLES} AND NOT ${HAS_TENANT}`), [
      "__diesel_schema_migrations",
      "signing_keys",
      "tenants",
    ]);
    const tenantTables = `SELECT oid FROM ${OWN_TABLES} AND ${HAS_TENANT}`;
    const faults = () =>
      names(`SELECT oid::regclass::text FROM (${tenantTables}) own
          WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = own.oid AND indisprimary)
        UNION SELECT indexrelid::regclass::text FROM pg_index
          LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
          WHERE indrelid IN (${tenantTables}) AND indisunique AND attname IS DISTINCT FROM 'tenant'
        UNION SELECT conname::text FROM pg_constraint WHERE conrelid IN (${tenantTables}) AND contype IN ('f', 'x')
        UNION SELECT relname::text FROM pg_class WHERE relkind = 'S'`);
    assert.deepEqual(await faults(), []);

    await sql(databaseUrl, "CREATE TABLE odd (tenant int NOT NULL, id serial, slug text REFERENCES tenants (slug))");
    await sql(databaseUrl, "CREATE UNIQUE INDEX odd_by_id ON odd (id, tenant)");
    assert.deepEqual(await faults(), ["odd", "odd_by_id", "odd_id_seq", "odd_slug_fkey"]);
  },
  ON_POSTGRES,
);

/** Notes the tenant of every row that is written from now on. */
const WITNESS = `
  CREATE SCHEMA witness;
  CREATE TABLE witness.writes (name text, tenant int);
  CREATE FUNCTION witness.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO witness.writes SELECT DISTINCT TG_TABLE_NAME, tenant FROM (VALUES (OLD.tenant), (NEW.tenant)) sides (tenant)
      WHERE tenant IS NOT NULL;
    RETURN NULL;
  END $$;
  DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT relname FROM ${OWN_TABLES} AND ${HAS_TENANT} LOOP
      EXECUTE format('CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW EXECUTE FUNCTION witness.note()', name);
    END LOOP;
  END $$`;
/** What workers write for a tenant that does nothing: they fold its figures, and give it its daily scan. */
const BACKGROUND = "('tally_log', 'tallies', 'checkups')";

const waitFor = (id, trigger) => ({ id, type: "catchEvent", trigger });
const MODELS = {
  ...line("order", [
    { id: "sign", type: "userTask", candidateGroups: "desk" },
    { id: "price", type: "serviceTask", topic: "pricing" },
    waitFor("paid", { type: "message", message: "paid" }),
    waitFor("closing", { type: "signal", name: "closing" }),
    waitFor("pause", { type: "timer", kind: "duration", value: "PT0.05S" }),
  ]),
};

/** Takes an order through this many of its steps. */
async function order({ admin, ann }, steps, businessKey) {
  const { id, waits } = await start(admin, "order", { businessKey, idempotencyKey: businessKey });
  const acts = [
    () => ann.mutate("completeTask", { id: waits[0].id }),
    async () => {
      const [{ lease, job }] = await admin.mutate("leaseJobs", { topics: "pricing", worker: "w" }, "lease job { id }");
      await admin.mutate("completeJob", { id: job.id, lease });
    },
    () => admin.mutate("publishMessage", { name: "paid", businessKey, idempotencyKey: businessKey }),
    () => admin.mutate("broadcastSignal", { name: "closing" }),
  ];
  for (const step of acts.slice(0, steps)) await step();
  return id;
}

async function furnish(tenant, context) {
  const office = { admin: tenant.admin, ann: await tenant.user("ann", "desk") };
  await tenant.admin.deploy(MODELS);
  await tenant.key({ scopes: ["VIEW"] });
  return { ...office, receiver: await Receiver.subscribe(context, tenant.admin, { events: ["instance.ended"] }) };
}

journey(
  "a tenant's commands write no row of another that has the same names and keys",
  async (server, context) => {
    const [bystander, actor] = [await server.tenant(), await server.tenant()];
    const idle = await furnish(bystander, context);
    for (const steps of [3, 2, 1, 0]) await order(idle, steps, `key ${steps}`);
    await eventually(async () =>
      assert.equal(await sql(server.databaseUrl, "SELECT count(*) FROM chores WHERE lane <> 5"), "0"),
    );
    await sql(server.databaseUrl, WITNESS);

    const busy = await furnish(actor, context);
    const { admin, ann } = busy;
    const ended = await order(busy, 4, "key 2");
    await eventually(async () => assert.equal((await look(admin, ended)).status, "COMPLETED"));
    await eventually(async () => assert.equal(busy.receiver.events.length, 1));
    const stopped = await order(busy, 0, "key 0");
    for (const command of ["suspendInstance", "resumeInstance"]) await act(admin, command, stopped);
    await admin.mutate("cancelInstance", { id: stopped });
    await admin.mutate("updateUser", { id: ann.id, roles: [], enabled: false });

    const written = async (tenants) => {
      const tables = `SELECT DISTINCT name FROM witness.writes WHERE name NOT IN ${BACKGROUND} AND tenant ${tenants}`;
      return (await sql(server.databaseUrl, tables)).split("\n").filter(Boolean);
    };
    const { id } = await admin.query("{ tenant { id } }");
    assert.deepEqual(await written(`<> ${id}`), []);
    const own = await written(`= ${id}`);
    for (const table of ["instances", "tasks", "job_queue", "messages", "chores", "deliveries", "sessions", "audit"]) {
      assert.ok(own.includes(table), `${table} is not among ${own}`);
    }
  },
  ON_POSTGRES,
);

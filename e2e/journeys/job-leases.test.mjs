// Workers that lease jobs over GraphQL.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { finished, startMigration } from "../harness/batches.mjs";
import { eventually, fails, journey } from "../harness/index.mjs";
import { act, count, line, look, start } from "../harness/processes.mjs";

const JOB = "id variables failures lastFailure worker leasedUntil";
const working = (key, settings, beside) =>
  line(key, [{ id: "job", type: "serviceTask", topic: key, ...settings }], beside);

/** Each job with its lease, and in `held` what an answer needs. */
async function lease(worker, topic, input = {}) {
  const leased = await worker.mutate(
    "leaseJobs",
    { topics: [topic].flat(), worker: "w", ...input },
    `lease job { ${JOB} }`,
  );
  return leased.map(({ lease, job }) => ({ ...job, held: { id: job.id, lease } }));
}

const incidents = async (admin) => (await admin.query("{ incidents { nodes { id cause message } } }")).nodes;

journey("jobs are leased by priority and then by age, to one worker each", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const worker = await tenant.key({ scopes: ["WORK"], topics: ["pack", "ship"] });
  await admin.deploy({
    ...working("pack", { priority: "${n % 2}" }),
    ...working("ship", { priority: 5 }),
    ...working("bill"),
  });
  for (const [process, n] of [
    ["pack", 0],
    ["pack", 1],
    ["pack", 2],
    ["pack", 3],
    ["ship", 4],
  ]) {
    await start(admin, process, { variables: { n } });
  }
  const jobs = await lease(worker, ["pack", "ship"], { limit: 4 });
  assert.deepEqual(
    jobs.map((job) => job.variables.n),
    [4, 1, 3, 0],
  );
  await worker.mutate("releaseJob", jobs[1].held);
  assert.deepEqual(
    (await lease(worker, "pack", { limit: 9 })).map((job) => [job.variables.n, job.failures]),
    [
      [1, 0],
      [2, 0],
    ],
  );
  await fails("CONFLICT", worker.mutate("completeJob", jobs[1].held), /now leased to `w`/);
  await fails("FORBIDDEN", worker.mutate("completeJob", { id: jobs[0].id }), /holds its lease/);
  await fails("FORBIDDEN", lease(worker, "bill"), /topic `bill`/);
  await fails("INVALID_INPUT", lease(worker, "pack", { leaseSeconds: 0 }));

  await start(admin, "ship");
  assert.deepEqual(await lease(await tenant.key({ scopes: ["WORK"], processes: ["pack"] }), "ship"), []);
  assert.deepEqual(await lease((await server.tenant()).admin, "ship"), []);
  await server.restart();
  await worker.mutate("completeJob", { ...jobs[0].held, variables: { n: 40 } });
  assert.equal(await count(admin, "status: COMPLETED"), 1);
});

journey("workers on every node share a backlog, and none gets a job twice", async (server) => {
  const { admin } = await server.tenant();
  const nodes = [admin, server.databaseUrl ? admin.on(await server.secondNode()) : admin];
  await admin.deploy(working("many", { multiInstance: { count: 20 } }));
  await Promise.all(Array.from({ length: 5 }, () => admin.mutate("startInstance", { process: "many" })));
  const done = [];
  const work = async (worker) => {
    for (let jobs; (jobs = await lease(worker, "many", { limit: 3, waitSeconds: 1 })).length > 0;) {
      for (const { held } of jobs) done.push((await worker.mutate("completeJob", held)).id);
    }
  };
  await Promise.all([...nodes, ...nodes, ...nodes].map(work));
  assert.deepEqual([done.length, new Set(done).size, await count(admin, "status: COMPLETED")], [100, 100, 5]);
});

journey("a waiting worker gets a new job, unless its key is revoked or the server stops", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  await admin.deploy(working("late"));
  const worker = await tenant.key({ scopes: ["WORK"] });
  const elsewhere = server.databaseUrl ? worker.on(await server.secondNode()) : worker;
  const waiting = lease(elsewhere, "late", { waitSeconds: 600 });
  await sleep(200);
  await start(admin, "late");
  assert.equal((await waiting).length, 1);

  const abandoned = fetch(`${server.url}/graphql`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${worker.token}` },
    body: JSON.stringify({
      query: 'mutation { leaseJobs(input: {topics: "late", worker: "gone", waitSeconds: 600}) { lease } }',
    }),
    signal: AbortSignal.timeout(300),
  });
  await assert.rejects(abandoned);
  await sleep(300);
  await start(admin, "late");
  await sleep(300);
  assert.equal((await lease(worker, "late")).length, 1, "a worker that had hung up took the job");

  const revoked = lease(worker, "late", { waitSeconds: 600 });
  await sleep(200);
  await act(admin, "revokeApiKey", (await admin.query("{ apiKeys { nodes { id } } }")).nodes[0].id);
  await start(admin, "late");
  assert.deepEqual(await revoked.catch((error) => (error.code === "UNAUTHENTICATED" ? [] : error)), []);

  const last = lease(admin, "nothing", { waitSeconds: 600 });
  await sleep(500);
  assert.deepEqual(await Promise.all([server.kill("SIGTERM"), last]), [0, []]);
});

journey("a job that outlives each lease ends in an incident, and late answers are refused", async (server) => {
  const { admin } = await server.tenant();
  await admin.deploy(working("slow", { retries: "R2/PT1H" }));
  const { id } = await start(admin, "slow");
  const [first] = await lease(admin, "slow", { leaseSeconds: 1 });
  const [second] = await lease(admin, "slow", { leaseSeconds: 3, waitSeconds: 20 });
  assert.deepEqual([second.failures, second.lastFailure], [1, "the lease of `w` ran out before an answer came"]);
  await fails("CONFLICT", admin.mutate("completeJob", { ...first.held, variables: { late: true } }));
  await fails("CONFLICT", admin.mutate("extendJobLease", { ...first.held, leaseSeconds: 60 }));
  const { leasedUntil } = await admin.mutate("extendJobLease", { ...second.held, leaseSeconds: 4 }, "leasedUntil");
  assert.ok(new Date(leasedUntil) > new Date(second.leasedUntil));
  await eventually(async () => assert.match((await incidents(admin))[0].message, /failed 2 times: the lease/));
  assert.ok(Date.now() >= new Date(leasedUntil));
  assert.deepEqual((await look(admin, id)).variables, {});
});

journey("a failure backs off, then raises an incident; an error is caught", async (server) => {
  const { admin } = await server.tenant();
  const caught = { id: "no", type: "boundaryEvent", attachedTo: "job", trigger: { type: "error", code: "NO" } };
  await admin.deploy(working("flaky", { retries: "PT1S" }, { nodes: [caught], flows: [{ from: "no", to: "end" }] }));
  const { id } = await start(admin, "flaky");
  const [first] = await lease(admin, "flaky");
  const { retryAt } = await admin.mutate("failJob", { ...first.held, message: "down" }, "retryAt");
  const [second] = await lease(admin, "flaky", { waitSeconds: 20 });
  assert.ok(Date.now() >= new Date(retryAt));
  await admin.mutate("failJob", { ...second.held, message: "still down", details: "at line 1" });
  const [incident] = await incidents(admin);
  assert.deepEqual([incident.cause, incident.message], ["JOB", "the job failed 2 times: still down\nat line 1"]);

  await admin.mutate("retryIncident", { id: incident.id });
  await act(admin, "suspendInstance", id);
  assert.deepEqual(await lease(admin, "flaky"), []);
  await act(admin, "resumeInstance", id);
  const [third] = await lease(admin, "flaky");
  await admin.mutate("throwJobError", { ...third.held, code: "NO", variables: { why: "closed" } });
  const { status, variables } = await look(admin, id);
  assert.deepEqual([status, variables], ["COMPLETED", { why: "closed" }]);

  await admin.mutate("cancelInstance", { id: (await start(admin, "flaky")).id });
  assert.deepEqual(await lease(admin, "flaky"), []);
});

journey("a migration keeps a job's lease, and a waiting job's place", async (server) => {
  const { admin } = await server.tenant();
  await admin.deploy(working("moved"));
  await Promise.all([start(admin, "moved"), start(admin, "moved")]);
  const [leased] = await lease(admin, "moved");
  await admin.deploy(working("moved", { id: "renamed" }));
  const plan = { process: "moved", fromVersion: 1, toVersion: 2, mappings: [{ from: "job", to: "renamed" }] };
  assert.equal((await finished(admin, await startMigration(admin, plan))).changed, 2);
  const others = await lease(admin, "moved", { limit: 9 });
  assert.equal(others.length, 1);
  for (const { held } of [leased, ...others]) await admin.mutate("completeJob", held);
  assert.equal(await count(admin, "status: COMPLETED"), 2);
});

journey("a lease runs on through a suspension, and its answer takes effect on resume", async (server) => {
  const tenant = await server.tenant();
  const [admin, worker] = [tenant.admin, await tenant.key({ scopes: ["WORK"] })];
  await admin.deploy(working("slow"));
  const { id } = await start(admin, "slow");
  const [{ held }] = await lease(worker, "slow");
  await act(admin, "suspendInstance", id);
  await worker.mutate("extendJobLease", { ...held, leaseSeconds: 600 });
  await worker.mutate("completeJob", { ...held, variables: { done: true } });
  assert.equal((await look(admin, id)).status, "SUSPENDED");
  await act(admin, "resumeInstance", id);
  const { status, variables } = await look(admin, id);
  assert.deepEqual([status, variables], ["COMPLETED", { done: true }]);
});

journey("a worker reads its job, and nothing more of the instance", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const later = { id: "later", type: "scriptTask", script: "4711", resultVariable: "pin" };
  await admin.deploy(line("pack", [{ id: "job", type: "serviceTask", topic: "pack" }, later]));
  const select = "id instanceId businessKey process { key } variables instance { id }";
  for (const scopes of [["WORK"], ["WORK", "VIEW"]]) {
    const [worker, views] = [await tenant.key({ name: scopes.join(" "), scopes }), scopes.includes("VIEW")];
    const { id } = await start(admin, "pack", { businessKey: "A-1", variables: { n: 1 } });
    const [{ lease, job }] = await worker.mutate(
      "leaseJobs",
      { topics: ["pack"], worker: "w" },
      `lease job { ${select} }`,
    );
    const shown = {
      id: job.id,
      instanceId: id,
      businessKey: "A-1",
      process: { key: "pack" },
      instance: views ? { id } : null,
    };
    assert.deepEqual(job, { ...shown, variables: { n: 1 } });
    const done = await worker.mutate("completeJob", { id: job.id, lease }, select);
    assert.deepEqual(done, { ...shown, variables: views ? { n: 1, pin: 4711 } : {} });
  }
});

// The dashboard's figures, which must agree with the instances whatever happens to the server.

import assert from "node:assert/strict";
import { fails, journey } from "../harness/index.mjs";
import { line, start } from "../harness/processes.mjs";

const DASHBOARD = `running overdueTasks incidents days { started completed cancelled }
  processes { process { key } running started ended }`;

journey("figures count every acknowledged command once, across a kill", async (server) => {
  const tenant = await server.tenant();
  const { admin } = tenant;
  const review = { id: "review", type: "userTask", dueDate: "2001-01-01T00:00:00Z" };
  await admin.deploy({
    ...line("claim", [review]),
    ...line("broken", [{ id: "x", type: "scriptTask", script: "1/0" }]),
  });
  const claims = await Promise.all(Array.from({ length: 30 }, () => start(admin, "claim")));
  await start(admin, "broken");
  await Promise.all(claims.slice(0, 20).map(({ waits }) => admin.mutate("completeTask", { id: waits[0].id })));
  await admin.mutate("cancelInstance", { id: claims[20].id });
  await server.restart();

  const readers = server.databaseUrl ? [admin, admin.on(await server.secondNode())] : [admin, admin];
  for (const board of await Promise.all(readers.map((it) => it.query(`{ dashboard(days: 2) { ${DASHBOARD} } }`)))) {
    const sum = (name) => board.days[0][name] + board.days[1][name];
    assert.deepEqual([board.running, board.overdueTasks, board.incidents], [10, 9, 1]);
    assert.deepEqual([sum("started"), sum("completed"), sum("cancelled")], [31, 20, 1]);
    assert.deepEqual(board.processes[1], { process: { key: "claim" }, running: 9, started: 30, ended: 21 });
  }
  const version = await admin.query(
    '{ process(key: "claim") { openInstances steps { elementId open finished averageSeconds } } }',
  );
  const [{ averageSeconds, ...step }] = version.steps;
  assert.deepEqual([version.openInstances, step], [9, { elementId: "review", open: 9, finished: 21 }]);
  assert.ok(averageSeconds > 0);

  const viewer = await tenant.user("vi", "viewers");
  assert.equal((await viewer.query('{ process(key: "claim") { openInstances } }')).openInstances, null);
  await fails("FORBIDDEN", viewer.query('{ process(key: "claim") { diagram } }'));
  await admin.query(
    'mutation { grantPermission(input: {role: "viewers", permission: VIEW, process: "broken"}) { name } }',
  );
  const own = await viewer.query(`{ dashboard { ${DASHBOARD} } }`);
  assert.deepEqual([own.running, own.overdueTasks, own.processes.length, own.days.length], [1, 0, 1, 30]);
  await fails("FORBIDDEN", viewer.query('{ process(key: "claim") { steps { open } } }'));
  const { diagram } = await viewer.query('{ process(key: "broken") { diagram } }');
  assert.ok(diagram.includes('id="x"') && !diagram.includes("1/0"), diagram);
  await fails("INVALID_INPUT", admin.query("{ dashboard(days: 0) { running } }"), /1 to 366/);
});

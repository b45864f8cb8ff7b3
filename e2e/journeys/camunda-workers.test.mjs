// Camunda's own JavaScript client, unmodified, as a worker of Stepwell's.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BasicAuthInterceptor, Client, File, Variables } from "camunda-external-task-client-js";
import { journey } from "../harness/index.mjs";
import { look, start } from "../harness/processes.mjs";

const model = (key, second = "") => ({
  [`${key}.bpmn`]: `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn">
    <error id="refused" errorCode="REFUSED"/>
    <process id="${key}" isExecutable="true" camunda:versionTag="${key}-tag">
      <startEvent id="start"/><endEvent id="end"/>
      <serviceTask id="charge" camunda:type="external" camunda:topic="charge" camunda:taskPriority="3"><extensionElements>
        <camunda:properties><camunda:property name="bank" value="North"/></camunda:properties>
        <camunda:inputOutput>
          <camunda:inputParameter name="currency">EUR</camunda:inputParameter>
          <camunda:outputParameter name="receipt">\${execution.getVariable('slip')}</camunda:outputParameter>
        </camunda:inputOutput>
      </extensionElements></serviceTask>
      <boundaryEvent id="no" attachedToRef="charge"><errorEventDefinition errorRef="refused" camunda:errorMessageVariable="why"/></boundaryEvent>
      ${second ? `<serviceTask id="next" camunda:type="external" camunda:topic="${second}"/>` : '<task id="next"/>'}
      <sequenceFlow sourceRef="start" targetRef="charge"/><sequenceFlow sourceRef="charge" targetRef="next"/>
      <sequenceFlow sourceRef="next" targetRef="end"/><sequenceFlow sourceRef="no" targetRef="end"/>
    </process></definitions>`,
});

async function setUp(server) {
  const tenant = await server.tenant();
  await tenant.admin.deploy({ ...model("order"), ...model("chain", "archive") });
  const { token } = await tenant.key({ scopes: ["WORK"] });
  const baseUrl = `${server.url}/engine-rest`;
  const interceptors = new BasicAuthInterceptor({ username: "anyone", password: token });
  /** The first task that a new client is given, with its service. */
  const next = (topic, filters = {}, workerId = "js") =>
    new Promise((resolve, reject) => {
      const client = new Client({
        baseUrl,
        interceptors,
        workerId,
        maxTasks: 1,
        asyncResponseTimeout: 10_000,
        interval: 10,
      });
      server.context.after(() => client.stop());
      client.on("poll:error", reject);
      client.subscribe(topic, filters, (given) => {
        client.stop();
        resolve(given);
      });
    });
  const post = async (path, body, key = token) => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(`${baseUrl}${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    return { status: response.status, body: response.status === 204 ? undefined : await response.json() };
  };
  return { admin: tenant.admin, next, post };
}

journey("Camunda's client fetches and completes, with typed variables and files", async (server) => {
  const { admin, next } = await setUp(server);
  const waiting = next("charge", { includeExtensionProperties: true });
  const given = { count: 2, big: 2 ** 40, price: 9.99, ok: true, name: "Ann", none: null, lines: [{ sku: "a" }] };
  const { id } = await start(admin, "chain", { businessKey: "B-1", variables: given });
  const { task, taskService } = await waiting;
  assert.deepEqual(task.variables.getAll(), { ...given, currency: "EUR" });
  const types = ["count", "big", "price", "lines"].map((name) => task.variables.getTyped(name).type);
  assert.deepEqual(types, ["integer", "long", "double", "json"]);
  const { processInstanceId, processDefinitionKey, businessKey, activityId, priority, retries, extensionProperties } =
    task;
  assert.deepEqual(
    [processInstanceId, processDefinitionKey, businessKey, activityId, priority, retries, extensionProperties],
    [id, "chain", "B-1", "charge", 3, null, { bank: "North" }],
  );
  assert.match(task.lockExpirationTime, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+0000$/);

  const localPath = join(server.data, "..", "invoice.txt");
  writeFileSync(localPath, "to pay: 9.99");
  const at = new Date("2030-01-02T03:04:05.678Z");
  const variables = new Variables().setAll({
    at,
    card: { last: [4, 2] },
    invoice: await new File({ localPath }).load(),
  });
  const valueInfo = { serializationDataFormat: "application/json", objectTypeName: "java.util.ArrayList" };
  variables.setTyped("list", { type: "Object", value: "[1]", valueInfo });
  await taskService.complete(task, variables, new Variables().set("slip", "S-9"));

  const second = await next("archive");
  const { invoice, ...seen } = second.task.variables.getAll();
  assert.deepEqual(seen, { ...given, at, card: { last: [4, 2] }, list: [1], receipt: "S-9" });
  assert.deepEqual([invoice.filename, String((await invoice.load()).content)], ["invoice.txt", "to pay: 9.99"]);
  await second.taskService.complete(second.task);
  assert.equal((await look(admin, id)).status, "COMPLETED");
  await assert.rejects(second.taskService.complete(second.task), { httpStatusCode: 404, type: "RestException" });
});

journey("Camunda's client fails, locks, unlocks and throws", async (server) => {
  const { admin, next, post } = await setUp(server);
  const { id } = await start(admin, "order");
  const first = await next("charge");
  await first.taskService.handleFailure(first.task, {
    errorMessage: "down",
    errorDetails: "trace",
    retries: 2,
    retryTimeout: 200,
  });
  const { task, taskService } = await next("charge", {}, "other");
  assert.deepEqual([task.retries, task.errorMessage, task.errorDetails], [2, "down", "trace"]);
  await assert.rejects(first.taskService.complete(task), { httpStatusCode: 400 });
  await assert.rejects(first.taskService.lock(task, 1000), { httpStatusCode: 400 });
  await taskService.extendLock(task, 60_000);
  await taskService.unlock(task);
  await first.taskService.lock(task, 60_000);
  const java = {
    type: "Object",
    value: "rO0=",
    valueInfo: { serializationDataFormat: "application/x-java-serialized-object" },
  };
  const refused = await post(`/external-task/${task.id}/complete`, { workerId: "js", variables: { java } });
  assert.deepEqual([refused.status, refused.body.type], [400, "InvalidRequestException"]);
  await first.taskService.handleFailure(task, { errorMessage: "for good", retries: 0 });
  const [incident] = (await admin.query("{ incidents { nodes { id message } } }")).nodes;
  assert.match(incident.message, /for good/);

  await admin.mutate("retryIncident", { id: incident.id });
  const last = await next("charge");
  await last.taskService.handleBpmnError(last.task, "REFUSED", "no funds", new Variables().set("left", 0));
  assert.deepEqual((await look(admin, id)).variables, { why: "no funds", left: 0, receipt: null });
});

journey("fetchAndLock keeps to its filters", async (server) => {
  const { admin, post } = await setUp(server);
  await start(admin, "order", { businessKey: "A", variables: { n: 1 } });
  await start(admin, "chain", { businessKey: "B", variables: { n: 2 } });
  const fetched = async (filters, prefix = "") => {
    const topics = [{ topicName: "charge", lockDuration: 60_000, ...filters }];
    const { status, body } = await post(`${prefix}/external-task/fetchAndLock`, { workerId: "w", maxTasks: 9, topics });
    assert.equal(status, 200, JSON.stringify(body));
    for (const { id } of body) assert.equal((await post(`/external-task/${id}/unlock`)).status, 204);
    return body;
  };
  const [, { processDefinitionId }] = await fetched({ businessKey: null, variables: null }, "/engine/default");
  for (const [filters, expected] of [
    [{ businessKey: "B" }, "B"],
    [{ businessKey: "C" }, ""],
    [{ processDefinitionKey: "order" }, "A"],
    [{ processDefinitionKeyIn: ["order", "chain"] }, "AB"],
    [{ processDefinitionId }, "B"],
    [{ processDefinitionIdIn: ["order:1:of-another-engine"] }, ""],
    [{ processDefinitionVersionTag: "order-tag" }, "A"],
    [{ processVariables: { n: 2 } }, "B"],
  ]) {
    assert.equal((await fetched(filters)).map((task) => task.businessKey).join(""), expected, JSON.stringify(filters));
  }
  assert.deepEqual(Object.keys((await fetched({ variables: ["n"] }))[0].variables), ["n"]);
  assert.deepEqual(Object.keys((await fetched({ localVariables: true }))[0].variables), ["currency"]);
  assert.equal((await post("/external-task/fetchAndLock", { maxTasks: 1 })).status, 400);
  assert.equal((await post("/external-task/fetchAndLock", { workerId: "w", maxTasks: 1 }, "wrong")).status, 401);
  assert.match((await post("/message", {})).body.message, /Use \/graphql/);
});

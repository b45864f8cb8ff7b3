// Every GraphQL operation, as every kind of caller. The expectations are in access/operations.mjs.

import assert from "node:assert/strict";
import { ALLOW_LOOPBACK, journey } from "../harness/index.mjs";
import { firstAnswer } from "../harness/socket.mjs";
import { OPERATIONS } from "./access/operations.mjs";
import { CALLERS, Office, TWINS } from "./access/office.mjs";

const TYPE = "kind name ofType { kind name ofType { kind name ofType { kind name } } }";
const ROOT = `fields { name type { ${TYPE} } args { name type { ${TYPE} } } }`;
const spelt = ({ kind, name, ofType }) => name ?? (kind === "LIST" ? `[${spelt(ofType)}]` : `${spelt(ofType)}!`);
const innermost = (type) => (type.ofType ? innermost(type.ofType) : type);

/** The schema's operations, each with a request that passes all of its arguments. */
async function operationsOf(client) {
  const roots = await client.query(
    `{ __schema { query: queryType { ${ROOT} } mutation: mutationType { ${ROOT} } subscription: subscriptionType { ${ROOT} } } }`,
  );
  return Object.entries(roots).flatMap(([kind, root]) =>
    (root?.fields ?? []).map(({ name, type, args }) => {
      const result = innermost(type);
      const inner = result.name.endsWith("Connection") ? "nodes { __typename }" : "__typename";
      const request = (given, select = inner) => {
        const used = args.filter((arg) => arg.name in given);
        const list = (spell) => (used.length ? `(${used.map(spell).join(", ")})` : "");
        const field = `${name}${list((arg) => `${arg.name}: $${arg.name}`)}`;
        const selection = ["SCALAR", "ENUM"].includes(result.kind) ? "" : `{ ${select} }`;
        return `${kind}${list((arg) => `$${arg.name}: ${spelt(arg.type)}`)} { ${field} ${selection} }`;
      };
      return { kind, name, request };
    }),
  );
}

function outcomeOf({ data, errors }) {
  if (errors) return errors[0].extensions?.code ?? errors[0].message;
  const [found] = Object.values(data);
  return found === null || (found.nodes ?? found).length === 0 ? "nothing" : "ok";
}

/** Later keys win, and each names one caller or several. */
function expectedOf(expect, caller) {
  const of = (name) => Object.entries(expect).findLast(([names]) => names.split(" ").includes(name))?.[1];
  return of(caller) ?? of(TWINS[caller]) ?? expect.others;
}

async function callAll(server) {
  const office = await Office.open(server);
  const operations = await operationsOf(office.admin);
  const [inSchema, inTable] = [operations.map(({ name }) => name), Object.keys(OPERATIONS)];
  assert.deepEqual(inTable.sort(), inSchema.sort(), "each operation needs one row in access/operations.mjs");

  const faults = [];
  for (const { kind, name, request } of operations) {
    const row = OPERATIONS[name];
    if (kind === "mutation" && row.audit === undefined) faults.push(`${name}: say what is audited, or \`audit: null\``);
    let args, before;
    for (const caller of CALLERS) {
      if (!args) {
        args = (await row.args?.(office)) ?? {};
        before = kind === "mutation" && (await office.traces());
      }
      const client = row.endsSession ? await office.signIn(caller) : office[caller];
      const query = request(args, row.select);
      const answer = await (kind === "subscription" ? firstAnswer(client, query, args) : client.request(query, args));
      const [outcome, expected] = [outcomeOf(answer), expectedOf(row.expect, caller)];
      const fault = (text) => faults.push(`${name} as ${caller}: ${text}`);
      if (outcome !== expected) fault(`expected ${expected}, found ${outcome} (${answer.errors?.[0].message})`);
      if (kind !== "mutation") continue;

      const after = await office.traces();
      if (outcome === "ok" && !["foreigner", "operator"].includes(caller)) {
        const added = after.acts.filter(({ id }) => !before.acts.some((old) => old.id === id));
        const isAudited = added.some(({ action }) => action === row.audit);
        if (caller === "admin" && row.audit && !isAudited) fault(`the audit log has no ${row.audit}`);
      } else if (JSON.stringify(after) !== JSON.stringify(before)) {
        fault("it left a trace in the tenant");
      }
      if (outcome === "ok") {
        args = undefined;
        office.discardRequest();
      }
    }
  }
  assert.deepEqual(faults, []);
}

journey("every operation answers each kind of caller as its row says", callAll, {
  timeoutMs: 400_000,
  env: ALLOW_LOOPBACK,
});

// A tenant whose people start and approve claims: a start with five fields, then two tasks with a gateway between them.

import assert from "node:assert/strict";
import { PASSWORD } from "../../harness/client.mjs";
import { inParallel, inRuns, mutateEach } from "../../harness/crowds.mjs";

export const PROCESS = "approval";
export const DEPARTMENTS = 4;
export const KINDS = ["travel", "meals", "tools"];
const NEXT = "waits(first: 1) { nodes { id } }";
const CONSENT = { approved: true, remark: "Fine" };

const task = (id, name, candidateGroups) => ({ id, name, type: "userTask", candidateGroups, form: "verdict" });
const MODEL = {
  key: PROCESS,
  forms: {
    claim: {
      components: [
        { type: "number", key: "amount", validate: { required: true } },
        { type: "select", key: "kind", values: KINDS.map((value) => ({ label: value, value })) },
        { type: "textfield", key: "reason" },
        { type: "textfield", key: "account" },
        { type: "checkbox", key: "urgent" },
      ],
    },
    verdict: {
      components: [
        { type: "checkbox", key: "approved" },
        { type: "textarea", key: "remark" },
      ],
    },
  },
  nodes: [
    { id: "start", type: "startEvent", form: "claim" },
    task("check", "Check the claim", "leads"),
    { id: "size", type: "exclusiveGateway" },
    task("pay", "Release the payment", "accounts"),
    { id: "end", type: "endEvent" },
  ],
  flows: [
    { from: "start", to: "check" },
    { from: "check", to: "size" },
    { from: "size", to: "pay", condition: "approved && amount >= 1000" },
    { from: "size", to: "end", default: true },
    { from: "pay", to: "end" },
  ],
};

/** The amount of the claim with this number. Every one needs both tasks. */
export const cents = (at) => 100_000 + ((at * 7919) % 100_000);

function claim(at) {
  const variables = {
    amount: cents(at) / 100,
    kind: KINDS[at % KINDS.length],
    reason: `Visit to customer ${at}.`,
    account: `A-${1000 + (at % 50)}`,
    urgent: false,
  };
  return { process: PROCESS, variables };
}

const consent = ({ waits }) => ({ id: waits.nodes[0].id, variables: CONSENT });

export class Office {
  /** The claims so far, which are numbered from 0. */
  claims = 0;

  /** @param {import("../../harness/server.mjs").Server} server */
  static async open(server) {
    const office = Object.assign(new Office(), { tenant: await server.tenant() });
    const { admin } = office.tenant;
    await admin.deploy({ [`${PROCESS}.json`]: MODEL });
    const create = (input) => admin.mutate("createUser", { password: PASSWORD, ...input });
    await create({ username: "lead", roles: ["leads"] });
    await create({ username: "accountant", roles: ["accounts"] });
    for (let at = 0; at < DEPARTMENTS; at++) {
      const { id } = await admin.mutate("createDepartment", { name: `Department ${at}` });
      await create({ username: `claimant${at}`, departmentId: id });
    }
    return office.signIn();
  }

  /** Filling a large database can outlast a token. */
  async signIn() {
    const names = ["boss", "lead", "accountant", ...Array.from({ length: DEPARTMENTS }, (_, at) => `claimant${at}`)];
    const clients = [];
    for (const name of names) clients.push(await this.tenant.admin.signIn(this.tenant.slug, name));
    [this.tenant.admin, this.lead, this.accountant, ...this.claimants] = clients;
    return this;
  }

  /** One approval, in three requests. */
  async approve() {
    const at = this.claims++;
    const started = await this.claimants[at % DEPARTMENTS].mutate("startInstance", claim(at), NEXT);
    const checked = await this.lead.mutate("completeTask", consent(started), `instance { ${NEXT} }`);
    const paid = await this.accountant.mutate("completeTask", consent(checked.instance), "instance { status }");
    assert.equal(paid.instance.status, "COMPLETED");
  }

  approveTogether(clients, count) {
    return inParallel(clients, count, () => this.approve());
  }

  /** The same approvals, with many in each request, until there are so many. */
  fillTo(claims) {
    let runs = 0;
    return inRuns(claims - this.claims, async (numbers) => {
      const inputs = numbers.map(() => claim(this.claims++));
      const started = await mutateEach(this.claimants[runs++ % DEPARTMENTS], "startInstance", inputs, NEXT);
      const checked = await mutateEach(this.lead, "completeTask", started.map(consent), `instance { ${NEXT} }`);
      const consents = checked.map(({ instance }) => consent(instance));
      await mutateEach(this.accountant, "completeTask", consents);
    });
  }
}

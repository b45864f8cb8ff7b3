// A model of about so many nodes, as people draw them.

const NODES_PER_BLOCK = 6;

/** Choices and parallel forks in turn, each with two approvals that can reject. */
export function branching(size) {
  const nodes = [{ id: "join-1", type: "startEvent", form: { components: [{ type: "number", key: "amount" }] } }];
  const flows = [];
  const blocks = Math.max(2, Math.ceil((size - 2) / NODES_PER_BLOCK));
  for (let at = 0; at < blocks; at++) {
    const [split, join, type] = [`split${at}`, `join${at}`, at % 2 ? "parallelGateway" : "exclusiveGateway"];
    nodes.push({ id: split, type }, { id: join, type });
    flows.push({ from: `join${at - 1}`, to: split });
    for (const [id, way] of [
      [`a${at}`, { condition: `amount > ${at}` }],
      [`b${at}`, { default: true }],
    ]) {
      nodes.push({ id, type: "userTask", name: `Step ${id}.`, managerLevel: 1 });
      nodes.push({ id: `${id}No`, type: "endEvent", outcome: "rejected", throw: { type: "terminate" } });
      flows.push({ from: split, to: id, ...(at % 2 ? {} : way) });
      flows.push({ from: id, to: join, outcome: "approved" }, { from: id, to: `${id}No`, outcome: "rejected" });
    }
  }
  nodes.push({ id: "end", type: "endEvent" });
  flows.push({ from: `join${blocks - 1}`, to: "end" });
  return { key: "large", nodes, flows };
}

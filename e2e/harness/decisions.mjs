// DMN files, written from plain tables.

/** @param {string} text */
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/**
 * @typedef {object} Table
 * @property {string} id
 * @property {string} [policy] Such as `FIRST` or `COLLECT/SUM`.
 * @property {[string, string][]} inputs Each an expression and a type.
 * @property {[string, string][]} outputs Each a name and a type.
 * @property {string[][]} rules Each a cell for every input, and then for every output.
 * @property {string[]} [needs]
 */

/** @param {Table} table */
function decision({ id, policy = "UNIQUE", inputs, outputs, rules, needs = [] }) {
  const [hitPolicy, aggregation] = policy.split("/");
  const entry = (/** @type {string} */ cell, /** @type {number} */ at) => {
    const tag = at < inputs.length ? "inputEntry" : "outputEntry";
    return `<${tag}><text>${escaped(cell)}</text></${tag}>`;
  };
  return [
    `<decision id="${id}" name="${id}">`,
    ...needs.map((need) => `<informationRequirement><requiredDecision href="#${need}"/></informationRequirement>`),
    `<decisionTable id="${id}_table" hitPolicy="${hitPolicy}" ${aggregation ? `aggregation="${aggregation}"` : ""}>`,
    ...inputs.map(
      ([text, type], at) =>
        `<input id="${id}_in${at}"><inputExpression typeRef="${type}"><text>${escaped(text)}</text></inputExpression></input>`,
    ),
    ...outputs.map(([name, type]) => `<output id="${id}_${name}" name="${name}" typeRef="${type}"/>`),
    ...rules.map((cells, at) => `<rule id="${id}_rule${at + 1}">${cells.map(entry).join("")}</rule>`),
    "</decisionTable></decision>",
  ].join("\n");
}

/** @param {Table[]} tables */
export function dmn(...tables) {
  const root = 'definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="all" name="all" namespace="tests"';
  return `<${root}>\n${tables.map(decision).join("\n")}\n</definitions>`;
}

/**
 * A process whose one business-rule task has these attributes, and which then waits.
 * @param {string} key
 * @param {string} attributes
 */
export function deciding(key, attributes, inside = "") {
  return `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn"
      xmlns:flowable="http://flowable.org/bpmn" targetNamespace="tests"><process id="${key}" isExecutable="true">
    <startEvent id="start"/><sequenceFlow id="a" sourceRef="start" targetRef="decide"/>
    <businessRuleTask id="decide" ${attributes}><extensionElements>${inside}</extensionElements></businessRuleTask>
    <sequenceFlow id="b" sourceRef="decide" targetRef="wait"/><receiveTask id="wait"/>
    <sequenceFlow id="c" sourceRef="wait" targetRef="end"/><endEvent id="end"/></process></definitions>`;
}

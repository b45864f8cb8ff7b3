// DMN files as text: a new one, the decisions and inputs in one, and versions of the standard that dmn-js does not open.

const MODEL_1_3 = "https://www.omg.org/spec/DMN/20191111/MODEL/";
const DIAGRAM_1_3 = "https://www.omg.org/spec/DMN/20191111/DMNDI/";
const ANY_MODEL = /https?:\/\/www\.omg\.org\/spec\/DMN\/\d{8}(?:\/dmn\.xsd|\/MODEL\/?|\/)?(?=["'])/;
const ANY_DIAGRAM = /https?:\/\/www\.omg\.org\/spec\/DMN\/\d{8}\/DMNDI\/?(?=["'])/;
const PATH = /^[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*$/u;

/** Tables and expressions are the same in every version. `back` gives an edited file its own version again. */
export function asEditable(xml: string) {
  const [model, diagram] = [ANY_MODEL.exec(xml)?.[0] ?? MODEL_1_3, ANY_DIAGRAM.exec(xml)?.[0] ?? DIAGRAM_1_3];
  return {
    xml: xml.replace(ANY_MODEL, MODEL_1_3).replace(ANY_DIAGRAM, DIAGRAM_1_3),
    back: (edited: string) => edited.replace(MODEL_1_3, model).replace(DIAGRAM_1_3, diagram),
  };
}

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export function newDecision(key: string, name: string) {
  const [id, title] = [escaped(key), escaped(name)];
  return `<?xml version="1.0" encoding="UTF-8"?>
<definitions xmlns="${MODEL_1_3}" xmlns:dmndi="${DIAGRAM_1_3}" xmlns:dc="http://www.omg.org/spec/DMN/20180521/DC/" id="${id}_file" name="${title}" namespace="urn:stepwell:decisions">
  <decision id="${id}" name="${title}">
    <decisionTable id="${id}_table" hitPolicy="FIRST">
      <input id="${id}_input"><inputExpression id="${id}_expression" typeRef="number"><text>amount</text></inputExpression></input>
      <output id="${id}_output" name="result" typeRef="string" />
      <rule id="${id}_rule"><inputEntry id="${id}_when"><text></text></inputEntry><outputEntry id="${id}_then"><text></text></outputEntry></rule>
    </decisionTable>
  </decision>
  <dmndi:DMNDI><dmndi:DMNDiagram id="${id}_diagram">
    <dmndi:DMNShape id="${id}_shape" dmnElementRef="${id}"><dc:Bounds x="200" y="120" width="180" height="80" /></dmndi:DMNShape>
  </dmndi:DMNDiagram></dmndi:DMNDI>
</definitions>
`;
}

function elementsOf(xml: string) {
  const file = new DOMParser().parseFromString(xml, "application/xml");
  const all = [...file.querySelectorAll("*")];
  return (tag: string) => all.filter((element) => element.localName === tag);
}

export const decisionKeys = (xml: string) =>
  elementsOf(xml)("decision").flatMap((decision) => decision.getAttribute("id") ?? []);

/** The variables that the file's columns read, each with whether it is text. Other decisions' results are not among them. */
export function inputsOf(xml: string): Map<string, boolean> {
  const all = elementsOf(xml);
  const results = all("decision")
    .flatMap((decision) => [decision, ...decision.querySelectorAll("*")])
    .filter(({ localName }) => ["decision", "output", "variable"].includes(localName))
    .map((element) => element.getAttribute(element.localName === "decision" ? "id" : "name"));
  const isDerived = (path: string) => all("requiredDecision").length > 0 && results.includes(path.split(".")[0]);
  const columns = all("inputExpression").map(
    (column) => [column.textContent?.trim() ?? "", column.getAttribute("typeRef") === "string"] as const,
  );
  return new Map(columns.filter(([path]) => PATH.test(path) && !isDerived(path)));
}

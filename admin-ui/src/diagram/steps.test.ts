import { expect, test } from "vitest";
import { readSteps } from "./steps";

const flows = (...ids: string[]) =>
  ids.slice(1).map((to, at) => `<sequenceFlow id="${ids[at]}-${to}" sourceRef="${ids[at]}" targetRef="${to}"/>`);

test("an unnamed gateway is called after a step beside it", () => {
  const xml = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">
    <startEvent id="start"/><parallelGateway id="fork"/><userTask id="a" name="Legal"/><userTask id="b" name="Money"/>
    <exclusiveGateway id="choice"/><parallelGateway id="join"/><exclusiveGateway id="named" name="Large?"/>
    ${[...flows("start", "fork", "a", "join", "named"), ...flows("fork", "b", "choice", "join"), ...flows("choice", "b")].join("")}
  </process></definitions>`;
  expect(Object.fromEntries(readSteps(xml).map(({ id, name }) => [id, name]))).toMatchObject({
    start: "start",
    fork: "Split before “Legal”",
    choice: "Split after “Money”",
    join: "Join after “Legal”",
    named: "Large?",
  });
});

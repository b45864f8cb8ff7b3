import { describe, expect, test } from "vitest";
import {
  addBranch,
  addStep,
  type Names,
  removeBranch,
  removeStep,
  settle,
  type StepKind,
  swapBranches,
  swapSteps,
} from "./blockEdits";
import { type Blocks, Obstacle, readBlocks, type Sequence } from "./blocks";
import { type Element, is, parse, processesOf, write } from "./bpmn";
import { withCommentsOf } from "./comments";
import { seeded } from "./seeded";
import { people, setPeople, setting } from "./settings";
import { assign, assignmentOf } from "./tasks";
import { framesOf } from "./tokens";

const NAMES = new Proxy({}, { get: (_, name) => name }) as Names;
const KINDS: StepKind[] = [
  "approval",
  "vote",
  "fill",
  "copy",
  "wait",
  "http",
  "mail",
  "conditions",
  "conditions",
  "parallel",
];
const TAGS = {
  start: "startEvent",
  end: "endEvent",
  xor: "exclusiveGateway",
  and: "parallelGateway",
  sub: "subProcess",
};

const file = (contents: string, more = "") =>
  `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" ${more}><process id="p">${contents}</process></definitions>`;

/** `start > a > end; a > end2`. A node's kind is told by the start of its id. */
function sketch(text: string) {
  const paths = text.split(";").map((path) => path.split(">").map((id) => id.trim()));
  const nodes = [...new Set(paths.flat())].map(
    (id) => `<${TAGS[id.replace(/\d+$/, "") as "start"] ?? "userTask"} id="${id}"/>`,
  );
  const flows = paths.flatMap((path) =>
    path.slice(1).map((to, at) => `<sequenceFlow id="${path[at]}-${to}" sourceRef="${path[at]}" targetRef="${to}"/>`),
  );
  return file([...nodes, ...flows].join(""));
}

const processIn = async (xml: string) => processesOf((await parse(xml)).definitions)[0];

function blocksOf(process: Element): Blocks {
  const blocks = readBlocks(process);
  if (blocks instanceof Obstacle) throw new Error(`${blocks.reason} at ${blocks.element?.id}`);
  return blocks;
}

/** A step is its id, and a fork the list of its branches. */
type Outline = (string | Outline[])[];

const outlineOf = ({ steps, end }: Sequence): Outline => [
  ...steps.map((step) => (step.kind === "fork" ? step.branches.map(outlineOf) : step.node.id)),
  ...(end ? [end.id] : []),
];

/** Makes one random edit both to the model and, with no help from the code under test, to the outline. */
function editBoth(blocks: Blocks, outline: Outline, below: (limit: number) => number) {
  const places: [Sequence, Outline][] = [[blocks, outline]];
  for (const [{ steps }, lines] of places) {
    steps.forEach(
      (step, at) =>
        step.kind === "fork" && step.branches.forEach((it, index) => places.push([it, lines[at][index] as Outline])),
    );
  }
  const [sequence, lines] = places[below(places.length)];
  const at = below(sequence.steps.length + 1);
  const [step, next, dice] = [sequence.steps[at], sequence.steps[at + 1], below(5)];
  if (!step || dice < 2) {
    const node = addStep(step?.before ?? sequence.after, KINDS[below(KINDS.length)], NAMES);
    lines.splice(at, 0, is(node, "Gateway") ? [[], []] : node.id);
  } else if (step.kind === "single" && next?.kind === "single" && dice > 2) {
    swapSteps(step, next);
    lines.splice(at, 2, lines[at + 1], lines[at]);
  } else if (step.kind === "single") {
    removeStep(step);
    lines.splice(at, 1);
  } else {
    const branches = lines[at] as Outline[];
    if (dice === 2) {
      addBranch(step);
      branches.splice(branches.length - Number(Boolean(step.node.default)), 0, []);
    } else if (dice === 3 && step.branches[1].flow !== step.node.default) {
      swapBranches(step.branches[0], step.branches[1]);
      branches.splice(0, 2, branches[1], branches[0]);
    } else {
      const index = below(branches.length);
      removeBranch(step, step.branches[index]);
      branches.splice(index, 1);
      if (branches.length === 1) lines.splice(at, 1, ...branches[0]);
    }
  }
  settle(blocks.process);
}

describe("the step list", () => {
  test.each([...Array(15).keys()])("reads back from BPMN whatever random edits built, from seed %i", async (seed) => {
    const below = seeded(seed);
    const outline: Outline = ["end"];
    let process = await processIn(sketch("start > end"));
    for (let edits = 0; edits < 30; edits += 1) {
      editBoth(blocksOf(process), outline, below);
      if (edits % 6 === 5) process = await processIn(await write(process.$parent!));
      expect(outlineOf(blocksOf(process))).toEqual(outline);
    }
    const drawn = process.$parent!.diagrams![0].plane!.planeElement!;
    expect(drawn.map((it) => it.bpmnElement!.id)).toEqual(process.flowElements!.map(({ id }) => id));
    const boxes = drawn.flatMap(({ bounds }) => bounds ?? []);
    const overlap = boxes.some((a) =>
      boxes.some(
        (b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      ),
    );
    expect(overlap).toBe(false);
  });

  test.each([
    ["start > xor > a > c > end; xor > b > c", [[["a"], ["b"]], "c", "end"]],
    ["start > xor > a > end; xor > end", [[["a"], []], "end"]],
    [
      "start > xor > a > end1; xor > b > end2",
      [
        [
          ["a", "end1"],
          ["b", "end2"],
        ],
      ],
    ],
    ["start > xor1 > xor2 > a > xor3 > end; xor2 > b > xor3; xor1 > xor3", [[[[["a"], ["b"]]], []], "end"]],
    ["start > xor1 > a > xor2 > c > end1; xor1 > xor2; xor1 > end2", [[["a"], [], ["end2"]], "c", "end1"]],
  ])("opens %s, which it would have drawn otherwise", async (text, outline) => {
    expect(outlineOf(blocksOf(await processIn(sketch(text))))).toEqual(outline);
  });

  test("keeps a single pool around the steps, and refuses two", async () => {
    const inPools = (pools: string) =>
      sketch("start > a > end").replace("<process", `<collaboration id="c">${pools}</collaboration><process`);
    const pool = '<participant id="pool" processRef="p"/>';
    const process = await processIn(inPools(pool));
    addStep(blocksOf(process).after, "approval", NAMES);
    settle(process);
    const [outer, ...inner] = process.$parent!.diagrams![0].plane!.planeElement!.flatMap(({ bounds }) => bounds ?? []);
    const isInside = ({ x, y, width, height }: typeof outer) =>
      x > outer.x && y > outer.y && x + width < outer.x + outer.width && y + height < outer.y + outer.height;
    expect(inner.map(isInside)).toEqual(Array(5).fill(true));
    expect(readBlocks(await processIn(inPools(`${pool}<participant id="other"/>`)))).toMatchObject({ reason: "pools" });
  });

  test("merges branches that met at a task, before it puts a parallel fork there", async () => {
    const process = await processIn(sketch("start > xor > a > c > end; xor > b > c"));
    addStep(blocksOf(process).steps[1].before, "parallel", NAMES);
    settle(process);
    expect(outlineOf(blocksOf(process))).toEqual([[["a"], ["b"]], [[], []], "c", "end"]);
  });

  test.each([
    ["start > a > xor > end; xor > a", "loop", "a"],
    ["start > xor > a > and > end; xor > b > and", "mismatch", "and"],
    ["start > and > a > xor > end; and > b > xor", "mismatch", "xor"],
    ["start > a > b > end; a > c > end", "answers", "a"],
    ["start > sub > end", "element", "sub"],
    ["start > a > end; start2 > a", "starts", "start2"],
    ["start > end; a > end", "loose", "a"],
    ["start > xor1 > xor2 > a > b > end; xor1 > a; xor2 > b", "crossing", "b"],
  ])("says why %s opens only in the modeler", async (text, reason, id) => {
    const obstacle = readBlocks(await processIn(sketch(text))) as Obstacle;
    expect([obstacle.reason, obstacle.element?.id]).toEqual([reason, id]);
  });
});

describe("a file from another engine", () => {
  const FLOWABLE = file(
    `<startEvent id="start"/><!-- Ask Ann --><userTask id="a" f:assignee="ann" x:mood="calm"><documentation>Why</documentation>
     <extensionElements><x:note level="2"><x:line>Keep &lt;me&gt;</x:line></x:note></extensionElements></userTask><endEvent id="end"/>
     <sequenceFlow id="one" sourceRef="start" targetRef="a"/><sequenceFlow id="two" name="On" sourceRef="a" targetRef="end"/>`,
    'xmlns:f="http://flowable.org/bpmn" xmlns:x="urn:tool"',
  );

  test("keeps what the studio does not know, and its own spelling of what it does", async () => {
    const process = await processIn(FLOWABLE);
    const [{ node, before }] = blocksOf(process).steps;
    expect(assignmentOf(node)).toEqual({ to: "people", users: ["ann"], roles: [] });
    assign(node, { to: "people", users: ["bob"], roles: [] });
    addStep(before, "approval", NAMES);
    settle(process);
    const written = withCommentsOf(FLOWABLE, await write(process.$parent!));
    expect(written).toMatch(/<!-- Ask Ann -->\s*<userTask id="a" f:assignee="bob" x:mood="calm">/);
    for (const kept of [
      '<x:note level="2">',
      "<x:line>Keep &lt;me&gt;</x:line>",
      "<documentation>Why<",
      'id="two" name="On"',
    ]) {
      expect(written).toContain(kept);
    }
  });

  test("holds a role with a comma in its name as one role", async () => {
    const process = await processIn(FLOWABLE);
    setPeople(process.flowElements![1], "camunda:candidateGroups", ["Sales, North", "legal"]);
    const task = (await processIn(await write(process.$parent!))).flowElements![1];
    expect([people(task, "camunda:candidateGroups"), setting(task, "camunda:candidateGroups")]).toEqual([
      ["Sales, North", "legal"],
      "",
    ]);
  });
});

test("a counterexample ends with tokens standing where they are stuck", async () => {
  const { flowElements } = await processIn(
    sketch("start > and1 > xor > a > and2 > end; xor > b > and2; and1 > c > and2"),
  );
  const run = "start and1 xor b c and2".split(" ").map((id) => flowElements!.find((it) => it.id === id)!);
  const frames = framesOf(run).map(({ moving, resting }) =>
    [moving, resting].map((flows) => flows.map(({ id }) => id).join()),
  );
  expect(frames).toEqual([
    ["start-and1", ""],
    ["and1-xor,and1-c", ""],
    ["xor-b", "and1-c"],
    ["b-and2", "and1-c"],
    ["c-and2", "b-and2"],
    ["", "b-and2,c-and2"],
  ]);
});

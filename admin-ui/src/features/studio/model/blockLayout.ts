// Draws the step list's blocks from left to right. Shapes that exist are moved, so they keep their colours and notes.

import type { Blocks, Fork, Sequence, Single } from "./blocks";
import {
  type Bounds,
  collaborationOf,
  create,
  definitionsOf,
  type Element,
  type Flow,
  flowsOf,
  freshId,
  is,
  type Point,
} from "./bpmn";

const ORIGIN = { x: 200, y: 140 };
const COLUMN_PIXELS = 160;
const ROW_PIXELS = 200;
const EXIT_DROP_PIXELS = 95;
const EXIT_SPACING_PIXELS = 70;
const LABEL = { width: 90, height: 20 };

interface Cell {
  column: number;
  row: number;
}

const centreOf = ({ x, y, width, height }: Bounds) => ({ x: x + width / 2, y: y + height / 2 });
const rowHeight = (row: number) => ORIGIN.y + row * ROW_PIXELS;
const rightOf = (box: Bounds) => ({ ...centreOf(box), x: box.x + box.width });
const leftOf = (box: Bounds) => ({ ...centreOf(box), x: box.x });
const topOf = (box: Bounds) => ({ ...centreOf(box), y: box.y });
const bottomOf = (box: Bounds) => ({ ...centreOf(box), y: box.y + box.height });

function boxAround(node: Element, { x, y }: Point): Bounds {
  const [width, height] = is(node, "Activity") ? [100, 80] : is(node, "Gateway") ? [50, 50] : [36, 36];
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function layOutBlocks(blocks: Blocks) {
  const grid = new Grid(blocks);
  const drawing = new Drawing(blocks.process);
  const collaboration = collaborationOf(blocks.process);
  const pools = collaboration?.participants ?? [];
  const artifacts = [...(blocks.process.artifacts ?? []), ...(collaboration?.artifacts ?? [])];
  const links = artifacts.filter((it) => is(it, "Association")) as Flow[];
  for (const note of artifacts.filter((it) => is(it, "TextAnnotation"))) {
    const subject = links.flatMap(({ sourceRef, targetRef }) =>
      sourceRef === note ? targetRef : targetRef === note ? sourceRef : [],
    )[0];
    const [box, from, to] = [drawing.boxOf(note), drawing.boxOf(subject), subject && grid.boxes.get(subject)];
    if (box && from && to) Object.assign(box, { x: box.x + to.x - from.x, y: box.y + to.y - from.y });
  }
  for (const [node, box] of grid.boxes) drawing.shape(node, box);
  for (const pool of pools) drawing.shape(pool, grid.outline);
  for (const flow of flowsOf(blocks.process)) drawing.edge(flow, grid.route(flow));
  for (const link of links) {
    const [from, to] = [drawing.boxOf(link.sourceRef), drawing.boxOf(link.targetRef)];
    if (from && to) drawing.edge(link, from.y < to.y ? [bottomOf(from), topOf(to)] : [topOf(from), bottomOf(to)]);
  }
  drawing.keepOnly([...pools, ...blocks.process.flowElements!, ...artifacts]);
}

/** Gives each node a place, and each flow a way. */
class Grid {
  readonly boxes = new Map<Element, Bounds>();
  /** What a pool around it all would take. */
  readonly outline: Bounds;
  private readonly branchRows = new Map<Flow, number>();
  private readonly exits = new Set<Flow>();
  private readonly sharedEnds: Set<Element>;
  private readonly railHeight: number;

  constructor(blocks: Blocks) {
    const targets = flowsOf(blocks.process)
      .map((flow) => flow.targetRef)
      .filter((node) => is(node, "EndEvent"));
    this.sharedEnds = new Set(targets.filter((end, index) => targets.indexOf(end) !== index));
    this.put(blocks.start, { column: 0, row: 0 });
    const last = this.sequence(blocks, { column: 1, row: 0 });
    this.railHeight = rowHeight(last.row + 1);
    const unplaced = [...this.sharedEnds].filter((end) => !this.boxes.has(end));
    unplaced.forEach((end, index) => this.put(end, { column: last.column - 1, row: last.row + 1 + index }));
    const rows = last.row + 1 + unplaced.length;
    this.outline = {
      x: ORIGIN.x - 100,
      y: ORIGIN.y - 90,
      width: last.column * COLUMN_PIXELS + 20,
      height: rows * ROW_PIXELS + 40,
    };
  }

  private put(node: Element, { column, row }: Cell) {
    this.boxes.set(node, boxAround(node, { x: ORIGIN.x + column * COLUMN_PIXELS, y: rowHeight(row) }));
  }

  /** Each of these three gives the first free column, and the last row that it has used. */
  private sequence({ steps, end }: Sequence, first: Cell): Cell {
    let { column, row: lastRow } = first;
    for (const step of steps) {
      const cell = { column, row: first.row };
      const next = step.kind === "fork" ? this.fork(step, cell) : this.single(step, cell);
      [column, lastRow] = [next.column, Math.max(lastRow, next.row)];
    }
    if (end) this.put(end, { column: column++, row: first.row });
    return { column, row: lastRow };
  }

  private single({ node, exits }: Single, cell: Cell): Cell {
    this.put(node, cell);
    const { x, y } = centreOf(this.boxes.get(node)!);
    exits.forEach((exit, index) => {
      this.exits.add(exit);
      const centre = { x: x + (index - (exits.length - 1) / 2) * EXIT_SPACING_PIXELS, y: y + EXIT_DROP_PIXELS };
      if (!this.sharedEnds.has(exit.targetRef)) this.boxes.set(exit.targetRef, boxAround(exit.targetRef, centre));
    });
    return { ...cell, column: cell.column + 1 };
  }

  private fork({ node, branches, join }: Fork, cell: Cell): Cell {
    this.put(node, cell);
    let [column, row] = [cell.column + 1, cell.row - 1];
    for (const branch of branches) {
      this.branchRows.set(branch.flow, row + 1);
      const last = this.sequence(branch, { column: cell.column + 1, row: row + 1 });
      [column, row] = [Math.max(column, last.column), last.row];
    }
    if (join) this.put(join, { column: column++, row: cell.row });
    return { column, row };
  }

  route(flow: Flow): Point[] {
    const [from, to] = [this.boxes.get(flow.sourceRef)!, this.boxes.get(flow.targetRef)!];
    const [source, target] = [centreOf(from), centreOf(to)];
    const arrival = (y: number) =>
      y === target.y ? [leftOf(to)] : [{ x: target.x, y }, y > target.y ? bottomOf(to) : topOf(to)];
    if (this.exits.has(flow)) {
      if (!this.sharedEnds.has(flow.targetRef)) return [bottomOf(from), topOf(to)];
      // Down between the columns, and along beneath everything.
      const [gap, below] = [source.x + COLUMN_PIXELS / 2, source.y + EXIT_DROP_PIXELS];
      const rail = Math.max(this.railHeight, target.y);
      return [bottomOf(from), { x: source.x, y: below }, { x: gap, y: below }, { x: gap, y: rail }, ...arrival(rail)];
    }
    const row = this.branchRows.get(flow);
    const y = row === undefined ? source.y : rowHeight(row);
    return [...(y === source.y ? [rightOf(from)] : [bottomOf(from), { x: source.x, y }]), ...arrival(y)];
  }
}

/** The file's diagram. */
class Drawing {
  private readonly plane: Element;
  private readonly drawn: Map<Element | undefined, Element>;

  constructor(process: Element) {
    const definitions = definitionsOf(process);
    const diagram = ((definitions.diagrams ??= [])[0] ??= create(
      "bpmndi:BPMNDiagram",
      { id: freshId("diagram") },
      definitions,
    ));
    this.plane = diagram.plane ??= create(
      "bpmndi:BPMNPlane",
      { id: freshId("plane"), bpmnElement: collaborationOf(process) ?? process },
      diagram,
    );
    this.drawn = new Map(this.plane.planeElement?.map((it) => [it.bpmnElement, it]));
  }

  boxOf = (element?: Element) => element && this.drawn.get(element)?.bounds;

  private drawingOf(type: string, bpmnElement: Element) {
    const found = this.drawn.get(bpmnElement) ?? create(type, { id: `${bpmnElement.id}_di`, bpmnElement }, this.plane);
    this.drawn.set(bpmnElement, found);
    return found;
  }

  /** A label with no place of its own stands beneath its shape. */
  private label(drawing: Element, at?: Point) {
    if (at) drawing.label ??= create("bpmndi:BPMNLabel", {}, drawing);
    if (drawing.label) Object.assign(drawing.label, { bounds: at && create("dc:Bounds", { ...at, ...LABEL }) });
  }

  shape(node: Element, box: Bounds) {
    const shape = Object.assign(this.drawingOf("bpmndi:BPMNShape", node), { bounds: create("dc:Bounds", box) });
    if (is(node, "Participant")) shape.isHorizontal = true;
    if (is(node, "ExclusiveGateway")) shape.isMarkerVisible = true;
    const above = { x: centreOf(box).x - LABEL.width / 2, y: box.y - 2 * LABEL.height };
    this.label(shape, is(node, "Gateway") && node.name ? above : undefined);
  }

  edge(flow: Flow, points: Point[]) {
    const edge = this.drawingOf("bpmndi:BPMNEdge", flow);
    edge.waypoint = points.map((point) => create("dc:Point", point));
    const turn = points[0]!.y === points[1]!.y ? points[0]! : points[1]!;
    this.label(edge, is(flow.sourceRef, "Gateway") ? { x: turn.x, y: turn.y - 1.6 * LABEL.height } : undefined);
  }

  keepOnly(elements: Element[]) {
    this.plane.planeElement = elements.flatMap((element) => this.drawn.get(element) ?? []);
  }
}

// bpmn-js on the draft's own elements, so that what is drawn here is what the step list and the side panel edit.

import Modeler from "bpmn-js/lib/Modeler";
import type Modeling from "bpmn-js/lib/features/modeling/Modeling";
import type { Connection, Element as Drawn } from "bpmn-js/lib/model/Types";
import type CommandStack from "diagram-js/lib/command/CommandStack";
import type Canvas from "diagram-js/lib/core/Canvas";
import type ElementRegistry from "diagram-js/lib/core/ElementRegistry";
import type EventBus from "diagram-js/lib/core/EventBus";
import type Overlays from "diagram-js/lib/features/overlays/Overlays";
import type Selection from "diagram-js/lib/features/selection/Selection";
import { rendering } from "@/diagram/theme";
import { zoomBy } from "@/diagram/touch";
import type { Workbench } from "../draft/workbench";
import type { Element } from "../model/bpmn";
import { type Finding, headlineOf, isError, type Marks } from "../proof/findings";
import { stepwellModules } from "./modules";

const MARGINS = { left: 130, right: 40, vertical: 70 };
const SMALLEST_READABLE_ZOOM = 0.6;

export class Board {
  private readonly modeler: Modeler;
  private readonly stop: () => void;
  private shown = 0;
  private isDestroyed = false;
  /** True while the board follows the draft, when its events are no changes by the user. */
  private isFollowing = false;
  private undecorate: (() => void)[] = [];

  constructor(
    container: HTMLElement,
    private readonly bench: Workbench,
    /** Called after each drawing of the draft, with the error if it failed. */
    private readonly onShown: (error?: unknown) => void,
  ) {
    this.modeler = new Modeler({ container, ...rendering, additionalModules: stepwellModules as never });
    this.modeler.on("commandStack.changed", () => this.changed());
    this.modeler.on("selection.changed", ({ newSelection }: { newSelection: Drawn[] }) => {
      if (!this.isFollowing) bench.select(newSelection.length === 1 ? newSelection[0].businessObject : undefined);
    });
    bench.aroundEdit = (change) => this.redrawAfter(change);
    this.stop = bench.subscribe(() => this.follow());
    this.follow();
  }

  destroy() {
    this.stop();
    this.bench.aroundEdit = undefined;
    this.isFollowing = this.isDestroyed = true;
    this.modeler.destroy();
  }

  get canvas() {
    return this.modeler.get<Canvas>("canvas");
  }

  private get selection() {
    return this.modeler.get<Selection>("selection");
  }

  drawn = (element?: Element) =>
    element && (this.modeler.get<ElementRegistry>("elementRegistry").get(element.id) as Drawn | undefined);

  waypointsOf = (flow: Element) => (this.drawn(flow) as Connection | undefined)?.waypoints ?? [];

  /** The draft keeps the history, so bpmn-js keeps none. */
  private changed() {
    this.modeler.get<CommandStack>("commandStack").clear(false);
    if (!this.isFollowing) this.bench.record();
  }

  private follow() {
    if (!this.isFollowing && this.shown !== this.bench.generation) void this.show();
  }

  private async show() {
    const before = this.shown > 0 && { viewbox: this.canvas.viewbox(), root: this.canvas.getRootElement().id };
    Object.assign(this, { isFollowing: true, shown: this.bench.generation, undecorate: [] });
    try {
      this.claimIds();
      await this.modeler.importDefinitions(this.bench.definitions);
      if (this.isDestroyed) return;
      const root = before && this.canvas.findRoot(before.root);
      if (root) this.canvas.setRootElement(root);
      if (root) this.canvas.viewbox(before.viewbox);
      else this.fit(SMALLEST_READABLE_ZOOM);
      this.reveal(this.bench.selected);
      this.onShown();
    } catch (error) {
      this.onShown(error);
    }
    this.isFollowing = false;
    this.follow();
  }

  /** bpmn-js learns which ids are taken only from a file that it parses itself, and a pasted copy must get others. */
  private claimIds() {
    const { ids } = this.modeler.get<{ ids: { clear(): void; claim(id: string, element: object): void } }>("moddle");
    const all = new Set([this.bench.definitions]);
    ids.clear();
    for (const element of all) {
      if (element.id) ids.claim(element.id, element);
      for (const part of Object.values(element).flat() as (Element | undefined)[]) if (part?.$type) all.add(part);
    }
  }

  private redrawAfter(change: () => void) {
    const drawn = this.drawn(this.bench.selected);
    const labelOf = (): string | undefined => drawn?.businessObject.name ?? drawn?.businessObject.text;
    const before = labelOf();
    change();
    if (!drawn) return;
    this.isFollowing = true;
    if (labelOf() !== before) this.modeler.get<Modeling>("modeling").updateLabel(drawn, labelOf() ?? "");
    const siblings = (drawn as Connection).source?.outgoing ?? [];
    this.modeler.get<EventBus>("eventBus").fire("elements.changed", { elements: [drawn, ...siblings] });
    this.isFollowing = false;
  }

  /** Selects an element, in whichever subprocess it is, and scrolls to it. */
  reveal(element?: Element) {
    const drawn = this.drawn(element);
    if (!drawn?.parent) return this.selection.select([]);
    this.canvas.scrollToElement(drawn, MARGINS.left);
    this.selection.select(drawn);
  }

  fit(smallestZoom = 0) {
    this.canvas.resized();
    const { inner, outer } = this.canvas.viewbox();
    if (!outer.width || !inner.width) return;
    const room = { width: outer.width - MARGINS.left - MARGINS.right, height: outer.height - 2 * MARGINS.vertical };
    const scale = Math.max(smallestZoom, Math.min(1, room.width / inner.width, room.height / inner.height));
    const left = MARGINS.left + Math.max(0, (room.width - inner.width * scale) / 2);
    const top = MARGINS.vertical + Math.max(0, (room.height - inner.height * scale) / 2);
    this.canvas.viewbox({
      x: inner.x - left / scale,
      y: inner.y - top / scale,
      width: outer.width / scale,
      height: outer.height / scale,
    });
  }

  zoom = (factor: number) => zoomBy(this.canvas, factor);

  colour(colours: { fill?: string; stroke?: string }) {
    this.modeler.get<Modeling>("modeling").setColor(this.selection.get() as Drawn[], colours);
  }

  decorate(findings: Finding[], marks?: Marks) {
    for (const undo of this.undecorate.splice(0)) undo();
    for (const [id, mark] of marks ?? []) this.mark(this.drawn(this.bench.find(id)), mark);
    const badged = new Set<Drawn>();
    for (const finding of marks ? [] : findings) {
      // A collapsed subprocess shows the findings that it hides.
      for (let element = this.bench.find(finding.elementId); element; element = element.$parent) {
        const drawn = this.drawn(element);
        const isShown = drawn?.parent && (element === this.bench.find(finding.elementId) || drawn.collapsed);
        if (!isShown || badged.has(drawn)) continue;
        badged.add(drawn);
        this.badge(drawn, finding);
      }
    }
  }

  private mark(drawn: Drawn | undefined, mark: string) {
    if (!drawn) return;
    const { id } = drawn;
    this.canvas.addMarker(id, `mark-${mark}`);
    this.undecorate.push(() => this.drawn({ id } as Element) && this.canvas.removeMarker(id, `mark-${mark}`));
  }

  private badge(drawn: Drawn, finding: Finding) {
    this.mark(drawn, isError(finding) ? "error" : "warning");
    const html = Object.assign(document.createElement("div"), {
      className: "diagram-badge",
      textContent: "!",
      role: "img",
      title: finding.message,
    });
    html.ariaLabel = headlineOf(finding);
    html.dataset.tone = isError(finding) ? "bad" : "warning";
    html.onclick = () => this.selection.select(drawn);
    const overlays = this.modeler.get<Overlays>("overlays");
    const id = overlays.add(drawn, { html, position: { top: -14, left: -10 }, scale: { min: 0.8, max: 1.2 } });
    this.undecorate.push(() => overlays.remove(id));
  }
}

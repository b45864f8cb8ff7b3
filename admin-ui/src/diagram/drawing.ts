// One model in a bpmn-js viewer, addressed by the ids that the API uses.

import Viewer from "bpmn-js/lib/Viewer";
import type Canvas from "diagram-js/lib/core/Canvas";
import type ElementRegistry from "diagram-js/lib/core/ElementRegistry";
import type Overlays from "diagram-js/lib/features/overlays/Overlays";
import type { Connection, Root, Shape } from "diagram-js/lib/model/Types";
import keyboardMove from "diagram-js/lib/navigation/keyboard-move";
import moveCanvas from "diagram-js/lib/navigation/movecanvas";
import { locale } from "@/language";
import type { Badge, Decoration } from "./Diagram";
import { withLayout } from "./layout";
import { rendering } from "./theme";
import { enableTouch, enableWheelZoom, zoomBy } from "./touch";

const MARGIN_PIXELS = 36;
const LARGEST_FIT = 1.1;
/** Below this, labels cannot be read, so a diagram opens on a part of itself. */
const SMALLEST_READABLE_ZOOM = 0.5;
const PARTIAL_ZOOM = 0.7;

type Element = Shape | Connection;
type Described = { id: string; $attrs?: Record<string, string> };
const idOf = (described: Described) => described.$attrs?.["stepwell:id"] ?? described.id;

export class Drawing {
  private readonly viewer: Viewer;
  private readonly elements = new Map<string, Element>();
  private size = { width: 1, height: 1 };
  private undo: (() => void)[] = [];

  constructor(container: HTMLElement, onClick: (id: string) => void) {
    this.viewer = new Viewer({
      container,
      ...rendering,
      additionalModules: [moveCanvas, keyboardMove],
    });
    this.viewer.on("element.click", ({ element }: { element: Element }) => {
      const inside = this.canvas.findRoot(`${element.id}_plane`);
      if (inside) this.canvas.setRootElement(inside);
      else if (element.parent) onClick(idOf(element.businessObject as Described));
    });
    enableTouch(this.canvas);
    enableWheelZoom(this.canvas);
  }

  private get canvas() {
    return this.viewer.get<Canvas>("canvas");
  }

  async show(xml: string) {
    await this.viewer.importXML(await withLayout(xml));
    for (const element of this.viewer.get<ElementRegistry>("elementRegistry").getAll() as Element[]) {
      if (element.parent && !element.labelTarget) this.elements.set(idOf(element.businessObject as Described), element);
    }
    this.size = this.canvas.viewbox().inner;
    // After the viewer's own listener, which would put back a plane's last position.
    this.viewer.on("root.set", 1, () => this.fit());
  }

  decorate({ marks = [], badges = [], heat = [], clickable = [] }: Decoration) {
    for (const undo of this.undo.splice(0)) undo();
    for (const { elementId, mark } of marks) {
      for (const element of this.withCollapsedScopes(elementId)) this.addClass(element, `mark-${mark}`);
    }
    for (const [element, badge] of this.placed(badges)) this.addBadge(element, badge);
    // The hottest comes last, so that a collapsed subprocess is as hot as its hottest step.
    for (const { elementId, share } of heat.toSorted((one, other) => one.share - other.share)) {
      for (const element of this.withCollapsedScopes(elementId)) {
        this.canvas.getGraphics(element).style.setProperty("--heat", String(share));
        this.addClass(element, "heated");
      }
    }
    for (const element of clickable.flatMap((id) => this.elements.get(id) ?? [])) this.addClass(element, "opens");
  }

  /** One badge for each corner of an element. A collapsed subprocess adds up the counts inside it. */
  private placed(badges: Badge[]) {
    const corners = new Map<string, [Element, Badge]>();
    for (const badge of badges) {
      const { text } = badge;
      for (const element of this.withCollapsedScopes(badge.elementId).slice(
        0,
        typeof text === "number" ? undefined : 1,
      )) {
        const corner = `${element.id} ${badge.below}`;
        const present = corners.get(corner)?.[1].text;
        corners.set(corner, [
          element,
          typeof text === "number" && typeof present === "number" ? { ...badge, text: text + present } : badge,
        ]);
      }
    }
    return corners.values();
  }

  /** An element, and the collapsed subprocesses that hide it, which show its state in its stead. */
  private withCollapsedScopes(id: string): Element[] {
    const found: Element[] = [];
    for (let element = this.elements.get(id); element && !found.includes(element);) {
      found.push(element);
      element = this.elements.get(idOf((this.canvas.findRoot(element) as Root).businessObject as Described));
    }
    return found;
  }

  private addClass(element: Element, name: string) {
    this.canvas.addMarker(element, name);
    this.undo.push(() => this.canvas.removeMarker(element, name));
  }

  private addBadge(element: Element, { text, title, tone, below }: Badge) {
    const html = Object.assign(document.createElement("div"), {
      className: "diagram-badge",
      textContent: text.toLocaleString(locale),
      title,
    });
    html.dataset.tone = tone;
    const overlays = this.viewer.get<Overlays>("overlays");
    const position = below ? { bottom: 12, left: -10 } : { top: -14, left: -10 };
    const id = overlays.add(element, {
      html,
      position,
      scale: { min: 0.8, max: 1.2 },
    });
    this.undo.push(() => overlays.remove(id));
  }

  /** The height that the outermost plane needs in a frame of this width. */
  heightAt(width: number) {
    const whole = Math.min(LARGEST_FIT, (width - 2 * MARGIN_PIXELS) / this.size.width);
    const scale = whole < SMALLEST_READABLE_ZOOM ? PARTIAL_ZOOM : whole;
    return Math.round(this.size.height * scale) + 3 * MARGIN_PIXELS;
  }

  /** Shows everything, or where that would be too small to read, what is around the given element. */
  open(focus?: string) {
    this.fit();
    const { scale, inner, outer } = this.canvas.viewbox();
    if (scale >= SMALLEST_READABLE_ZOOM) return;
    const shape = this.withCollapsedScopes(focus ?? "").at(-1) as Partial<Shape> | undefined;
    const [width, height] = [outer.width / PARTIAL_ZOOM, outer.height / PARTIAL_ZOOM];
    const start = (from: number, length: number, seen: number, at = from) =>
      seen >= length
        ? from + (length - seen) / 2
        : Math.min(Math.max(at - seen / 2, from - MARGIN_PIXELS), from + length - seen + MARGIN_PIXELS);
    const [x, y] = [start(inner.x, inner.width, width, shape?.x), start(inner.y, inner.height, height, shape?.y)];
    this.canvas.viewbox({ x, y, width, height });
  }

  fit() {
    this.canvas.resized();
    const { inner, outer } = this.canvas.viewbox();
    if (!outer.width || !inner.width) return;
    const room = (length: number) => length - 2 * MARGIN_PIXELS;
    const scale = Math.min(LARGEST_FIT, room(outer.width) / inner.width, room(outer.height) / inner.height);
    const [width, height] = [outer.width / scale, outer.height / scale];
    const [x, y] = [inner.x + (inner.width - width) / 2, inner.y + (inner.height - height) / 2];
    this.canvas.viewbox({ x, y, width, height });
  }

  zoom(factor: number) {
    zoomBy(this.canvas, factor);
  }

  destroy() {
    this.viewer.destroy();
  }
}

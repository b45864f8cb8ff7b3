declare module "dmn-js/lib/Modeler" {
  export type View = { id: string; name?: string; type: string; element: { dmnDI?: unknown } };
  type Viewer = { on(event: "commandStack.changed", listener: () => void): void };

  export default class Modeler {
    constructor(options: object);
    importXML(xml: string, options: { open: boolean }): Promise<unknown>;
    saveXML(options: { format: boolean }): Promise<{ xml: string }>;
    getViews(): View[];
    open(view: View): Promise<unknown>;
    on(event: "viewer.created", listener: (event: { viewer: Viewer }) => void): void;
    on(event: "views.changed", listener: (event: { views: View[]; activeView?: View }) => void): void;
    destroy(): void;
  }
}

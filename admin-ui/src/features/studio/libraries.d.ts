declare module "bpmn-moddle" {
  export class BpmnModdle {
    create(type: string, properties?: object): unknown;
    createAny(name: string, namespace: string): unknown;
    fromXML(xml: string): Promise<{ rootElement: unknown; warnings: { message: string }[] }>;
    toXML(definitions: unknown, options: { format: boolean }): Promise<{ xml: string }>;
  }
}

// Gives a layout to BPMN files that came without one.

const HAS_SHAPES = /<(?:[\w.-]+:)?BPMNShape[\s/>]/;

/** The same model, laid out if it had no shapes. The layouter is large, so it is loaded only then. */
export async function withLayout(xml: string): Promise<string> {
  if (HAS_SHAPES.test(xml)) return xml;
  const { layoutProcess } = await import("bpmn-auto-layout");
  return (await layoutProcess(xml)).xml;
}

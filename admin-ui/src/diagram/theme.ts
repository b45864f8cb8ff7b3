// How bpmn-js draws. Colours are CSS variables, so a change of theme needs no redrawing.

import "bpmn-js/dist/assets/diagram-js.css";
import "bpmn-js/dist/assets/bpmn-js.css";
import "./theme.css";

const fontFamily = '"Inter Variable", system-ui, sans-serif';

/** The class for the element that holds a viewer or modeler. */
export const THEMED = "diagram-theme";

/** Options for a viewer or modeler. Labels follow their element's stroke, so a model's own colours stay readable. */
export const rendering = {
  bpmnRenderer: {
    defaultFillColor: "var(--diagram-fill)",
    defaultStrokeColor: "var(--diagram-stroke)",
  },
  textRenderer: {
    defaultStyle: { fontFamily, fontSize: 12 },
    externalStyle: { fontFamily, fontSize: 11 },
  },
};

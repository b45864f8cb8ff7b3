// A DMN file in dmn-js: its tables, its expressions, and the diagram of what needs what.

import { NativeSelect, Stack } from "@mantine/core";
import "dmn-js/dist/assets/diagram-js.css";
import "dmn-js/dist/assets/dmn-font/css/dmn.css";
import "dmn-js/dist/assets/dmn-js-decision-table-controls.css";
import "dmn-js/dist/assets/dmn-js-decision-table.css";
import "dmn-js/dist/assets/dmn-js-drd.css";
import "dmn-js/dist/assets/dmn-js-literal-expression.css";
import "dmn-js/dist/assets/dmn-js-shared.css";
import Modeler, { type View } from "dmn-js/lib/Modeler";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { messages } from "@/language";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { asEditable } from "./dmn";
import "./editor.css";
import { translateEditor } from "./editorWords";

const t = messages({
  view: ["Show", "显示"],
  diagram: ["Diagram of the decisions", "决策关系图"],
  editor: ["Decision editor", "决策编辑器"],
});

const additionalModules = [{ translate: ["value", translateEditor] }];
const drdRenderer = { defaultFillColor: "var(--surface)", defaultStrokeColor: "var(--mantine-color-text)" };
const OPTIONS = {
  // Else a click on Publish could come before the last thing that was typed.
  common: { debounceInput: false },
  drd: { additionalModules, drdRenderer },
  decisionTable: { additionalModules },
  literalExpression: { additionalModules },
};

export type FiredRule = { decision: string; row: number };

type Props = {
  /** The file as it was opened. Later changes are the editor's own, and are not passed back in. */
  initial: string;
  decisionKey: string;
  fired: FiredRule[];
  onChange: (xml: string) => void;
};

export function Editor({ initial, decisionKey, fired, onChange }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const modeler = useRef<Modeler>(null);
  const [{ views, activeView }, setViews] = useState<{ views: View[]; activeView?: View }>({ views: [] });
  const [error, setError] = useState<unknown>();
  const changed = useEffectEvent(onChange);

  useEffect(() => {
    const { xml, back } = asEditable(initial);
    const made = new Modeler({ container: container.current, ...OPTIONS });
    const save = () => void made.saveXML({ format: true }).then((saved) => changed(back(saved.xml)), setError);
    made.on("viewer.created", ({ viewer }) => viewer.on("commandStack.changed", save));
    made.on("views.changed", ({ views, activeView }) => setViews({ views, activeView }));
    made
      .importXML(xml, { open: false })
      .then(() => made.open(made.getViews().find(({ id }) => id === decisionKey) ?? made.getViews()[0]))
      .catch(setError);
    modeler.current = made;
    return () => made.destroy();
  }, [initial, decisionKey]);

  const shown = views.filter(({ type, element }) => (type === "drd" ? element.dmnDI : type !== "boxedExpression"));
  const rows = fired
    .filter(({ decision }) => decision === activeView?.id)
    .map(({ row }) => `.decision-editor tbody tr:nth-child(${row}) td`);
  return (
    <Stack gap="sm">
      <ErrorAlert error={error} />
      {shown.length > 1 && (
        <NativeSelect
          aria-label={t.view}
          maw={320}
          value={shown.findIndex(({ id }) => id === activeView?.id)}
          data={shown.map(({ type, name, id }, at) => ({
            value: String(at),
            label: type === "drd" ? t.diagram : name || id,
          }))}
          onChange={({ target }) => void modeler.current?.open(shown[Number(target.value)]).catch(setError)}
        />
      )}
      {rows.length > 0 && (
        <style>{`${rows.join(",")} { background: color-mix(in srgb, var(--good) 18%, var(--surface)) !important }`}</style>
      )}
      <div ref={container} role="group" aria-label={t.editor} className="decision-editor" />
    </Stack>
  );
}

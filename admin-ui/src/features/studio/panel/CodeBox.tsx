// An editor for Rhai, which completes the draft's variables and shows the server's errors as one types.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { type Diagnostic, linter } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, placeholder as hint } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { Input } from "@mantine/core";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ask, graphql } from "@/api";
import { variablesOf } from "../draft/variables";
import { useWorkbench } from "../draft/workbench";
import classes from "../studio.module.css";
import { type Bound, type Labelled, useEdit } from "./controls";

const TYPING_PAUSE_MS = 200;
const FUNCTIONS = `abs business_key ceiling contains date days days_between emit ends_with fail floor format has hours instant
  is_empty join len max min months nothing_left_open now pluck round starts_with sum throw_error to_number to_string today trim
  table_row table_rows insert_row update_row delete_row`;

const CheckScript = graphql(`
  query CheckScript($input: CheckScriptInput!) {
    checkScript(input: $input) {
      message
      line
    }
  }
`);

const fromDraft = Annotation.define<boolean>();

type Kind = "CONDITION" | "SCRIPT";

async function faultsIn({ state: { doc } }: EditorView, kind: Kind): Promise<Diagnostic[]> {
  const source = doc.toString();
  const answer = source.trim() ? await ask(CheckScript, { input: { source, kind } }).catch(() => undefined) : undefined;
  return (answer?.checkScript ?? []).map(({ message, line }) => {
    const at = doc.line(Math.min(Math.max(line, 1), doc.lines));
    return { from: at.from, to: at.to, severity: "error", message };
  });
}

export function CodeBox({
  label,
  description,
  placeholder = "",
  value,
  onChange,
  kind = "SCRIPT",
}: Bound & Labelled & { kind?: Kind }) {
  const bench = useWorkbench();
  const [parent, editor] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null)];
  const [error, setError] = useState<string>();
  const edit = useEffectEvent(useEdit(onChange, true));

  useEffect(() => {
    function complete(context: CompletionContext) {
      const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_.]*/u);
      if (!word && !context.explicit) return null;
      const variables = [...variablesOf(bench)].map(([label, detail]) => ({
        label,
        detail,
        type: "variable",
        boost: 1,
      }));
      const functions = FUNCTIONS.split(/\s+/).map((label) => ({ label, apply: `${label}(`, type: "function" }));
      return { from: word?.from ?? context.pos, options: [...variables, ...functions] };
    }
    async function lint(view: EditorView) {
      const faults = await faultsIn(view, kind);
      setError(faults[0]?.message);
      return faults;
    }
    const view = new EditorView({
      parent: parent.current!,
      extensions: [
        keymap.of([
          { key: "Mod-z", run: () => (bench.undo(), true), shift: () => (bench.redo(), true) },
          ...defaultKeymap,
        ]),
        StreamLanguage.define(rust),
        syntaxHighlighting(classHighlighter),
        autocompletion({ override: [complete], icons: false }),
        linter(lint, { delay: TYPING_PAUSE_MS }),
        hint(placeholder),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((it) => it.annotation(fromDraft))) edit(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [bench, editor, kind, label, parent, placeholder]);

  useEffect(() => {
    const { doc } = editor.current!.state;
    if (doc.toString() === value.replace(/\r\n?/g, "\n")) return;
    editor.current!.dispatch({ changes: { from: 0, to: doc.length, insert: value }, annotations: fromDraft.of(true) });
  });

  return (
    <Input.Wrapper label={label} labelElement="div" description={description} error={error}>
      <div ref={parent} className={classes.code} data-invalid={error && ""} />
    </Input.Wrapper>
  );
}

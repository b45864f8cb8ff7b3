// A CodeMirror editor in the app's theme, labelled like any other field.

import { Compartment, type Extension, EditorState } from "@codemirror/state";
import { oneDarkHighlightStyle } from "@codemirror/theme-one-dark";
import { syntaxHighlighting } from "@codemirror/language";
import { Box, Input, useComputedColorScheme } from "@mantine/core";
import { EditorView, basicSetup } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";

type Props = {
  label: string;
  description?: string;
  error?: ReactNode;
  value?: string;
  /** Without this, the text can only be read. */
  onChange?: (value: string) => void;
  /** Keep this the same between renders: a new one reconfigures the editor. */
  extensions?: Extension;
  height?: number;
};

const settings = new Compartment();

function theme(height: number, dark: boolean): Extension {
  const surface = { backgroundColor: "var(--mantine-color-default)", color: "var(--mantine-color-text)" };
  const styles = {
    "&": { ...surface, height: `${height}px`, fontSize: "13px", borderRadius: "inherit" },
    "&.cm-focused": { outline: "1px solid var(--mantine-primary-color-filled)" },
    ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", borderRadius: "inherit" },
    ".cm-gutters": { ...surface, color: "var(--mantine-color-dimmed)", border: "none" },
    ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
  };
  return [EditorView.theme(styles, { dark }), dark ? syntaxHighlighting(oneDarkHighlightStyle) : []];
}

export function CodeEditor({ label, description, error, value = "", onChange, extensions, height = 180 }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const dark = useComputedColorScheme() === "dark";
  const changed = useEffectEvent((text: string) => text !== value && onChange?.(text));
  const isReadOnly = !onChange;

  useEffect(() => {
    const listener = EditorView.updateListener.of(
      (update) => update.docChanged && changed(update.state.doc.toString()),
    );
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [settings.of([]), basicSetup, EditorView.lineWrapping, listener],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    const all = [extensions ?? [], theme(height, dark), named, EditorState.readOnly.of(isReadOnly)];
    view.current?.dispatch({ effects: settings.reconfigure(all) });
  }, [extensions, height, dark, label, isReadOnly]);

  useEffect(() => {
    const text = view.current?.state.doc;
    if (text && text.toString() !== value)
      view.current?.dispatch({ changes: { from: 0, to: text.length, insert: value } });
  }, [value]);

  return (
    <Input.Wrapper label={label} labelElement="div" description={description} error={error}>
      <Box ref={parent} my={4} bd="1px solid var(--mantine-color-default-border)" bdrs="md" />
    </Input.Wrapper>
  );
}

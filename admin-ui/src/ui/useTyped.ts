import { useState } from "react";

/** What was typed, such as `1.`, stays in its box for as long as the value is the one that it stands for. */
export function useTyped<Value>(
  { value, onChange }: { value: Value; onChange: (value: Value) => void },
  show: (value: Value) => string,
  parse: (typed: string) => Value,
) {
  const [state, setState] = useState({ typed: show(value), seen: value });
  if (state.seen !== value) setState({ typed: parse(state.typed) === value ? state.typed : show(value), seen: value });
  const type = (typed: string) => {
    setState({ ...state, typed });
    onChange(parse(typed));
  };
  return [state.typed, type] as const;
}

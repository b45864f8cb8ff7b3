import { useEffect, useState } from "react";

/** Mantine gives the focus back when a dialog closes, but not when it is unmounted. */
export function useFocusBack() {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
}

import { useEffect, useRef, useState } from "react";
import type { Watcher } from "./archives";

/** How many bytes of a long transfer have passed, while it runs. It ends with the component that shows it. */
export function useTransfer() {
  const [bytes, setBytes] = useState<number>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function run<Result>(transfer: (watcher: Watcher) => Promise<Result>) {
    running.current = new AbortController();
    const askFirst = (leaving: Event) => leaving.preventDefault();
    window.addEventListener("beforeunload", askFirst);
    setBytes(0);
    try {
      return await transfer({ onBytes: setBytes, signal: running.current.signal });
    } finally {
      window.removeEventListener("beforeunload", askFirst);
      setBytes(undefined);
    }
  }
  return { bytes, run };
}

// The BPMN library drops XML comments. This puts each back before the element that it stood before.

const PARTS = /<!\[CDATA\[.*?\]\]>|<!--.*?-->|<[A-Za-z][^\s<>]*(?:\s+[^\s=<>]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*\/?>/gs;
const END = "";

/** The root's id is optional, so its tag stands in for it. */
function anchorOf(tag: string) {
  if (!/^<[A-Za-z]/.test(tag)) return undefined;
  return /^<(?:[^\s:]+:)?definitions\b/.test(tag) ? "<" : /\sid\s*=\s*(["'])(.+?)\1/.exec(tag)?.[2];
}

export function withCommentsOf(original: string, written: string): string {
  if (!original.includes("<!--")) return written;
  const comments = new Map<string, string[]>();
  let waiting: string[] = [];
  for (const [part] of original.matchAll(PARTS)) {
    const anchor = anchorOf(part);
    if (part.startsWith("<!--")) waiting.push(part);
    if (anchor && waiting.length > 0) {
      comments.set(anchor, waiting);
      waiting = [];
    }
  }
  comments.set(END, waiting);
  const take = (anchor?: string) => {
    const found = anchor === undefined ? undefined : comments.get(anchor);
    if (found) comments.delete(anchor!);
    return found?.map((comment) => `${comment}\n`).join("") ?? "";
  };
  return written.replace(PARTS, (part) => take(anchorOf(part)) + part) + take(END);
}

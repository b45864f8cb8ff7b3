const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]/g;

/** Indents compact JSON without parsing it, which would round its long numbers. */
export function indentJson(text: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.max(0, depth))}`;
  return text.replace(TOKEN, (token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + newLine();
    }
    if (token === "}" || token === "]") {
      depth--;
      return newLine() + token;
    }
    return token === "," ? `,${newLine()}` : token === ":" ? ": " : token;
  });
}

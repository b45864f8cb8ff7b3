import { Code, SimpleGrid } from "@mantine/core";
import { words } from "@/ui/words";
import { AttachmentList, FileAccess } from "./Attachments";
import "./form.css";
import { isAttachments, type Values } from "./schema";

function describe(value: unknown) {
  if (value === null || value === "") return "–";
  if (typeof value === "boolean") return value ? words.yes : words.no;
  if (isAttachments(value)) return <AttachmentList files={value} />;
  if (typeof value !== "object") return String(value);
  return (
    <Code block style={{ whiteSpace: "pre-wrap" }}>
      {JSON.stringify(value, null, 2)}
    </Code>
  );
}

/** Variables for which there is no form. */
export function PlainValues({ values, source }: { values: Values; source: Record<string, string> }) {
  return (
    <FileAccess value={{ source, stored: values }}>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        {Object.entries(values).map(([name, value]) => (
          <div key={name}>
            <div className="form-fixed-label">{name}</div>
            <div className="form-fixed-value">{describe(value)}</div>
          </div>
        ))}
      </SimpleGrid>
    </FileAccess>
  );
}

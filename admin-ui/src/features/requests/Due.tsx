import { translate } from "@/language";
import { Tag } from "@/ui/StatusBadge";
import { formatDateTime, formatRelative } from "@/ui/Time";

const SOON_MS = 86_400_000;

export function Due({ at }: { at: string | null }) {
  if (!at) return null;
  const [left, when] = [Date.parse(at) - Date.now(), formatRelative(at)];
  return (
    <Tag tone={left < 0 ? "bad" : left < SOON_MS ? "warning" : "neutral"}>
      <time dateTime={at} title={formatDateTime(at)}>
        {left < 0 ? translate([`Overdue · ${when}`, `已逾期 · ${when}`]) : translate([`Due ${when}`, `${when}到期`])}
      </time>
    </Tag>
  );
}

import { useViewer } from "@/session/viewer";
import { useProcessChoices } from "@/ui/choices";
import { SelectFilter } from "@/ui/FilterBar";
import { terms } from "./terms";

/** Narrows a page to one of the processes that the reader may view. */
export function ProcessFilter(filter: { value: string; onChange: (key: string) => void }) {
  const viewer = useViewer();
  const viewable = useProcessChoices().filter(({ value }) => viewer.may("VIEW", value));
  return <SelectFilter label={terms.process} data={viewable} {...filter} />;
}

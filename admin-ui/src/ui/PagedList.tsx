import { Box, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { ErrorAlert } from "./ErrorAlert";
import { Placeholder } from "./Loaded";
import classes from "./ui.module.css";
import type { Paged } from "./usePaged";
import { words } from "./words";

interface Props<Node> {
  list: Paged<Node>;
  empty: ReactNode;
  /** Without the card, for items that are cards themselves. */
  bare?: boolean;
  children: (nodes: Node[]) => ReactNode;
}

/** A page of a list in a card, with its loading, empty and error states, and the way to other pages. */
export function PagedList<Node>({ list, empty, bare, children }: Props<Node>) {
  const { nodes, error, previous, next } = list;
  return (
    <div>
      <div className={bare ? undefined : classes.list}>
        {error && (
          <Box p="md">
            <ErrorAlert error={error} onRetry={list.refresh} />
          </Box>
        )}
        {!nodes && !error && <Placeholder />}
        {nodes && (nodes.length > 0 ? children(nodes) : empty)}
      </div>
      {(previous || next) && (
        <Group justify="flex-end" gap="xs" mt="sm">
          <Button variant="default" size="xs" disabled={!previous} onClick={previous}>
            {list.previousIsFirst ? words.firstPage : words.previous}
          </Button>
          <Button variant="default" size="xs" disabled={!next} onClick={next}>
            {words.next}
          </Button>
        </Group>
      )}
    </div>
  );
}

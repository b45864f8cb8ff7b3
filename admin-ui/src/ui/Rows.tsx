// A table of items that the page already has, shown a page at a time.

import { Pagination, Stack } from "@mantine/core";
import { useState } from "react";
import { type Column, DataTable } from "./PagedTable";
import { words } from "./words";

const PAGE_SIZE = 20;

type Props<Item> = { items: readonly Item[]; columns: Column<NoInfer<Item>>[]; to?: (item: NoInfer<Item>) => string };

export function Rows<Item>({ items, ...layout }: Props<Item>) {
  const [wanted, setPage] = useState(1);
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.min(wanted, pages);
  return (
    <Stack gap="sm">
      <DataTable nodes={items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)} {...layout} />
      {pages > 1 && (
        <Pagination
          size="sm"
          ms="auto"
          total={pages}
          value={page}
          onChange={setPage}
          getControlProps={(control) => ({ "aria-label": control === "next" ? words.next : words.previous })}
        />
      )}
    </Stack>
  );
}

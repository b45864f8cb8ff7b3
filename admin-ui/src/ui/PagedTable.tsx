import { Table, VisuallyHidden } from "@mantine/core";
import type { MouseEvent, ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { PagedList } from "./PagedList";
import classes from "./ui.module.css";
import type { Paged } from "./usePaged";
import { words } from "./words";

export interface Column<Node> {
  /** Empty for a column of buttons. */
  title: string;
  cell: (node: Node) => ReactNode;
  desktopOnly?: boolean;
  align?: "right";
}

interface Layout<Node> {
  columns: Column<NoInfer<Node>>[];
  /** Where a row leads. Its first cell becomes the link. */
  to?: (node: NoInfer<Node>) => string;
}

export function PagedTable<Node>({ list, empty, ...layout }: Layout<Node> & { list: Paged<Node>; empty: ReactNode }) {
  return (
    <PagedList list={list} empty={empty}>
      {(nodes) => <DataTable nodes={nodes} {...layout} />}
    </PagedList>
  );
}

export function DataTable<Node>({ nodes, columns, to }: Layout<Node> & { nodes: Node[] }) {
  const navigate = useNavigate();
  const place = ({ desktopOnly, align }: Column<Node>) => ({ visibleFrom: desktopOnly ? "sm" : undefined, ta: align });

  function follow(event: MouseEvent, url: string) {
    const target = event.target as Element;
    // React also hands a row the clicks in its menus and dialogs, which lie elsewhere in the document.
    const isOnRow = event.currentTarget.contains(target) && !target.closest("a, button, input, label");
    if (isOnRow && getSelection()?.isCollapsed) void navigate(url);
  }

  return (
    <Table.ScrollContainer minWidth={0} type="native" tabIndex={0}>
      <Table className={classes.table} horizontalSpacing="md" verticalSpacing="sm">
        <Table.Thead>
          <Table.Tr>
            {columns.map((column, at) => (
              <Table.Th key={at} {...place(column)}>
                {column.title || <VisuallyHidden>{words.actions}</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {nodes.map((node, row) => (
            <Table.Tr
              key={(node as { id?: string }).id ?? row}
              data-linked={to && ""}
              onClick={to && ((event) => follow(event, to(node)))}
            >
              {columns.map((column, at) => (
                <Table.Td key={at} {...place(column)}>
                  {to && at === 0 ? (
                    <Link to={to(node)} className={classes.rowLink}>
                      {column.cell(node)}
                    </Link>
                  ) : (
                    column.cell(node)
                  )}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

// A table's rows, edited cell by cell. The arrow keys move, Enter edits and saves, and Escape gives up.

import { Checkbox, Group, Stack, Table as Sheet, UnstyledButton } from "@mantine/core";
import { IconPlus, IconTable } from "@tabler/icons-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { ApiError, graphql, mutate, refreshAll, type ResultOf } from "@/api";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { ConfirmDialog } from "@/ui/ConfirmDialog";
import { Empty } from "@/ui/Empty";
import { describeError, sentence } from "@/ui/ErrorAlert";
import { FormDialog } from "@/ui/FormDialog";
import { PagedList } from "@/ui/PagedList";
import { SearchBox } from "@/ui/SearchBox";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { CellInput, typedFrom, valueFrom } from "./CellInput";
import { type Cells, type Column, describeCell, type Table } from "./table";
import classes from "./tables.module.css";

const t = messages({
  add: ["Add a row", "添加一行"],
  none: ["No rows yet", "还没有数据"],
  noMatch: ["No row matches", "没有匹配的数据"],
  select: [(row: string) => `Select ${row}`, (row: string) => `选择 ${row}`],
  selectAll: ["Select all on this page", "选择本页全部"],
  remove: [(n: number) => `Delete ${n} ${n === 1 ? "row" : "rows"}`, (n: number) => `删除 ${n} 行`],
  forGood: ["This cannot be undone.", "此操作无法撤销。"],
});

const Rows = graphql(`
  query TableRows($table: String!, $search: String, $after: String) {
    tableRows(table: $table, search: $search, after: $after) {
      nodes {
        key
        revision
        values
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Save = graphql(`
  mutation SaveTableRow($input: SaveTableRowInput!) {
    saveTableRow(input: $input) {
      revision
    }
  }
`);
const Delete = graphql(`
  mutation DeleteTableRows($input: DeleteTableRowsInput!) {
    deleteTableRows(input: $input)
  }
`);

type Row = ResultOf<typeof Rows>["tableRows"]["nodes"][number];

const idOf = (row: Row) => JSON.stringify(row.key);
const nameOf = (row: Row) => (row.key as unknown[]).join(", ");
const alignment = (column: Column) => (column.type === "NUMBER" ? "right" : undefined);
const focus = (element: HTMLElement | null) => element?.focus();
const STEPS: Record<string, number[]> = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function move(event: KeyboardEvent<HTMLElement>) {
  const [step, cell] = [STEPS[event.key], event.currentTarget.closest("td")!];
  if (!step) return;
  event.preventDefault();
  const row = cell.closest("table")!.rows[cell.closest("tr")!.rowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
}

function Cell({ table, column, row }: { table: Table; column: Column; row: Row }) {
  const value = (row.values as Cells)[column.name];
  // The revision is that of the value which the user saw when they began.
  const [edit, setEdit] = useState<{ typed: string; revision: number; error?: string }>();
  const [hasReturned, setReturned] = useState(false);
  const isSettling = useRef(false);
  const [text, label] = [describeCell(column, value), `${column.heading}, ${nameOf(row)}`];
  if (!table.mayEdit) return <span className={classes.cell}>{text}</span>;

  async function finish(keeps: boolean, refocuses: boolean) {
    if (!edit || isSettling.current) return;
    isSettling.current = true;
    try {
      if (keeps && edit.typed !== typedFrom(column, value)) {
        const values = { [column.name]: valueFrom(column, edit.typed) };
        await mutate(Save, { input: { table: table.key, key: row.key, revision: edit.revision, values } });
      }
      setEdit(undefined);
      setReturned(refocuses);
    } catch (error) {
      const fault = error instanceof ApiError ? error.fields[0] : undefined;
      setEdit({ ...edit, error: fault ? sentence(fault.message) : describeError(error) });
      isSettling.current = false;
      refreshAll();
    }
  }
  function begin() {
    isSettling.current = false;
    setEdit({ typed: typedFrom(column, value), revision: row.revision });
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    void finish(event.key === "Enter", true);
  }
  if (!edit) {
    return (
      <UnstyledButton
        ref={hasReturned ? focus : undefined}
        className={classes.cell}
        aria-label={`${label}: ${text}`}
        onClick={begin}
        onKeyDown={move}
      >
        {text}
      </UnstyledButton>
    );
  }
  return (
    <div role="presentation" className={classes.editing} onKeyDown={onKeyDown} onBlur={() => void finish(true, false)}>
      <CellInput
        ref={focus}
        size="xs"
        aria-label={label}
        column={column}
        value={edit.typed}
        error={edit.error}
        onChange={(typed) => setEdit({ typed, revision: edit.revision })}
      />
    </div>
  );
}

function NewRow({ table, onClose }: { table: Table; onClose: () => void }) {
  const each = <Value,>(make: (column: Column) => Value) =>
    Object.fromEntries(table.columns.map((column) => [column.name, make(column)]));
  async function add(typed: Record<string, string>) {
    const values = each((column) => valueFrom(column, typed[column.name]));
    await mutate(Save, { input: { table: table.key, values } }).catch((error: unknown) => {
      if (error instanceof ApiError)
        error.fields.forEach((field) => (field.path = field.path.replace(/^values\./, "")));
      throw error;
    });
  }
  return (
    <FormDialog
      title={t.add}
      initial={each((column) => typedFrom(column, column.defaultValue))}
      onSubmit={add}
      onClose={onClose}
    >
      {(form) =>
        table.columns.map((column, at) => (
          <CellInput
            key={column.name}
            column={column}
            label={column.heading}
            required={column.required}
            data-autofocus={at === 0 || undefined}
            value={form.values[column.name]}
            error={form.errors[column.name]}
            onChange={(typed) => form.setFieldValue(column.name, typed)}
          />
        ))
      }
    </FormDialog>
  );
}

export function Grid({ table }: { table: Table }) {
  const [{ search }, setFilters] = useFilters("search");
  const list = usePaged(Rows, { table: table.key, search }, (data) => data.tableRows);
  const [ticked, setTicked] = useState<string[]>([]);
  const selected = list.nodes?.filter((row) => ticked.includes(idOf(row))) ?? [];
  const remove = () =>
    mutate(Delete, { input: { table: table.key, keys: selected.map((row) => row.key) } }).then(() => setTicked([]));
  const removing = (close: () => void) => (
    <ConfirmDialog
      title={t.remove(selected.length)}
      confirmLabel={words.delete}
      danger
      onConfirm={remove}
      onClose={close}
    >
      {t.forGood}
    </ConfirmDialog>
  );
  return (
    <Stack gap="sm">
      <Group justify="space-between" gap="xs">
        <SearchBox value={search} onChange={(search) => setFilters({ search })} />
        {table.mayEdit && (
          <Group gap="xs">
            {selected.length > 0 && (
              <DialogButton variant="default" dialog={removing}>
                {t.remove(selected.length)}
              </DialogButton>
            )}
            <DialogButton
              leftSection={<IconPlus size={16} />}
              dialog={(close) => <NewRow table={table} onClose={close} />}
            >
              {t.add}
            </DialogButton>
          </Group>
        )}
      </Group>
      <PagedList list={list} empty={<Empty icon={IconTable} title={search ? t.noMatch : t.none} />}>
        {(rows) => (
          <Sheet.ScrollContainer minWidth={0} type="native" tabIndex={0}>
            <Sheet className={classes.grid} withColumnBorders>
              <Sheet.Thead>
                <Sheet.Tr>
                  {table.mayEdit && (
                    <Sheet.Td w={40}>
                      <Checkbox
                        aria-label={t.selectAll}
                        checked={selected.length === rows.length}
                        onChange={(event) => setTicked(event.target.checked ? rows.map(idOf) : [])}
                      />
                    </Sheet.Td>
                  )}
                  {table.columns.map((column) => (
                    <Sheet.Th key={column.name} ta={alignment(column)}>
                      {column.heading}
                    </Sheet.Th>
                  ))}
                </Sheet.Tr>
              </Sheet.Thead>
              <Sheet.Tbody>
                {rows.map((row) => (
                  <Sheet.Tr key={idOf(row)}>
                    {table.mayEdit && (
                      <Sheet.Td>
                        <Checkbox
                          aria-label={t.select(nameOf(row))}
                          checked={selected.includes(row)}
                          onChange={(event) =>
                            setTicked(
                              event.target.checked ? [...ticked, idOf(row)] : ticked.filter((id) => id !== idOf(row)),
                            )
                          }
                        />
                      </Sheet.Td>
                    )}
                    {table.columns.map((column) => (
                      <Sheet.Td key={column.name} data-cell={column.type} ta={alignment(column)}>
                        <Cell table={table} column={column} row={row} />
                      </Sheet.Td>
                    ))}
                  </Sheet.Tr>
                ))}
              </Sheet.Tbody>
            </Sheet>
          </Sheet.ScrollContainer>
        )}
      </PagedList>
    </Stack>
  );
}

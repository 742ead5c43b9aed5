import { Table, type TableProps } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./DataTable.module.css";

interface Props extends TableProps {
  label: string;
  /** The cells of the heading row. */
  head: ReactNode;
  maxHeight?: number;
}

export const headings = (titles: ReactNode[]) =>
  titles.map((title, index) => <Table.Th key={index}>{title}</Table.Th>);

/** Scrolls where it does not fit, by keyboard too. Its children are the rows. */
export function DataTable({ label, head, maxHeight, children, ...table }: Props) {
  return (
    <div className={classes.scroller} style={{ maxHeight }} tabIndex={0}>
      <Table aria-label={label} {...table}>
        <Table.Thead>
          <Table.Tr>{head}</Table.Tr>
        </Table.Thead>
        <Table.Tbody>{children}</Table.Tbody>
      </Table>
    </div>
  );
}

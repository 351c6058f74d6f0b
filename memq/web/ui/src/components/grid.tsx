import type { ComponentChildren } from 'preact';
import type { Row } from '../core/sql';
import { measuredColumns } from './columns';
import type { Column, ColumnSpec } from './columns';
import { barStyle } from './figure';

export interface GridProps {
  rows: Row[];
  columns: ColumnSpec[];
  bar?: string; // The column whose cells get bars.
  chosen?: (row: Row) => boolean;
  heading?: (column: Column) => ComponentChildren;
}

// Rows as they are given.
export function Grid({ rows, columns: specs, bar, chosen, heading }: GridProps) {
  const columns = measuredColumns(specs);
  const barValue = (row: Row) => Number(row[bar ?? ''] ?? 0);
  const most = Math.max(...rows.map(barValue));
  return (
    <div class="scroller">
      <table class="grid">
        <thead>
          <tr>
            {columns.map((each) =>
              heading ? (
                heading(each)
              ) : (
                <th key={each.key} scope="col" class={each.layout}>
                  {each.label}
                </th>
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} aria-current={chosen?.(row)}>
              {columns.map(({ key, layout, cell }) =>
                key === bar && !layout ? (
                  <td key={key} data-column={key} class="bar" style={barStyle(barValue(row), most)}>
                    {cell(row)}
                  </td>
                ) : (
                  <td key={key} data-column={key} class={layout}>
                    {cell(row)}
                  </td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

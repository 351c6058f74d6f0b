import type { Row } from '../core/sql';
import { measuredColumns } from './columns';
import type { ColumnSpec } from './columns';

// One row's figures, side by side.
export function Facts({ row, columns }: { row: Row; columns: ColumnSpec[] }) {
  return (
    <dl class="facts">
      {measuredColumns(columns).map(({ key, label, layout, cell }) => (
        <div key={key} class={layout} data-column={key}>
          <dt>{label}</dt>
          <dd>{cell(row)}</dd>
        </div>
      ))}
    </dl>
  );
}

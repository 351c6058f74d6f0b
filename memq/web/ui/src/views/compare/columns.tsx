import { Change } from '../../components/change';
import { column } from '../../components/columns';
import { siteColumn, SiteLink } from '../../components/links';
import { abridge } from '../../core/abridge';
import { baseName, labelOf, unitOf } from '../../core/format';
import type { Row } from '../../core/sql';

export const changeColumn = (figure: string) =>
  column({
    key: `${figure}_change`,
    label: labelOf(figure),
    cell: (row) => <Change value={row[`${figure}_change`]} unit={unitOf(figure)} />,
  });

// It has no page, and its line is one of the source as it was.
function GoneSite({ row }: { row: Row }) {
  return (
    <span class="place">
      <span class="name" title={`Site ${row.id} of the baseline: ${row.function}`}>
        {abridge(String(row.function ?? ''))}
      </span>
      {typeof row.file === 'string' && (
        <span class="source-link" title={row.file}>
          {baseName(row.file)}
          {row.line ? `:${row.line}` : ''}
        </span>
      )}
    </span>
  );
}

export const EITHER_SITE = column({
  ...siteColumn(),
  cell: (row) =>
    row.is_new ? <SiteLink row={{ ...row, site_id: row.id ?? null }} /> : <GoneSite row={row} />,
});

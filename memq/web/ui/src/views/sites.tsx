import { CALLERS, CALLERS_COLUMN } from '../components/callers';
import { ACCESSES, column } from '../components/columns';
import { Filter, Select, Tabs } from '../components/controls';
import { PLACE_SEARCH, placeColumn, siteColumn } from '../components/links';
import { Table } from '../components/table';
import { baseName } from '../core/format';
import { isNative } from '../core/recorder';
import { href, useChoice, useNumber, useText } from '../core/route';
import { sql, sumOf } from '../core/sql';
import { SITE_KINDS } from './metrics';

const FIGURES = {
  allocation: [
    'bytes_at_peak',
    'allocated_bytes',
    'allocs',
    'temporary_allocs',
    'live_bytes',
    'live_objects',
  ],
  use: ['unwritten_bytes', 'unread_bytes', 'allocated_bytes', ...ACCESSES],
} satisfies Record<string, [string, ...string[]]>;
const SHOWN = ['allocation', 'use'] as const;
const GROUPINGS = ['by_stack', 'by_line'] as const;

const FUNCTIONS = "(SELECT group_concat(f.function, ' ') FROM frames f WHERE f.stack_id = listed.stack_id)";

const SITE_COUNT = column({
  key: 'sites',
  cell: (row) => (
    <a
      href={href('sites', { kind: row.kind, function: row.function, file: row.file, line: row.line })}
      data-value={String(row.sites)}
    >
      {row.sites}
    </a>
  ),
});

export function Sites() {
  const figures = FIGURES[useChoice('show', isNative() ? ['allocation'] : SHOWN)];
  const byLine = useChoice('group', GROUPINGS) === 'by_line';
  const params = {
    kind: useChoice('kind', SITE_KINDS),
    function: useText('function'),
    file: useText('file'),
    line: useNumber('line'),
  };
  const where = `kind = :kind${params.function ? ' AND function = :function AND file IS :file AND line IS :line' : ''}`;
  const stacks = {
    from: `SELECT id AS site_id, * FROM sites WHERE ${where}`,
    select: `site_id, function, file, line, ${figures.join(', ')},\n${CALLERS} AS callers`,
    search: ['file', 'type', FUNCTIONS],
    columns: [siteColumn(), CALLERS_COLUMN, ...figures],
  };
  const lines = {
    from: sql`
      SELECT function, line, file, kind, count(*) AS sites,
             ${figures.map(sumOf).join(',\n')}
      FROM sites WHERE ${where} GROUP BY function, file, line`,
    search: PLACE_SEARCH,
    columns: [placeColumn(), SITE_COUNT, ...figures],
  };
  const tools = (
    <>
      {params.function && (
        <Filter clears={{ function: null, file: null, line: null }}>
          {params.function}
          {params.file && `, ${baseName(params.file)}:${params.line}`}
        </Filter>
      )}
      <Select name="kind" label="Kind of memory" choices={SITE_KINDS} />
      <Tabs name="group" label="Grouping" choices={GROUPINGS} />
      {!isNative() && <Tabs name="show" label="Figures" choices={SHOWN} />}
    </>
  );
  return (
    <Table
      {...(byLine ? lines : stacks)}
      id="sites"
      title="Sites"
      params={params}
      sort={figures[0]}
      size={25}
      tools={tools}
      empty="Nothing of this kind was allocated."
      note="A site is named after its innermost frame outside the allocator and the runtime libraries. By stack, the search looks at every function on it. Unwritten and unread bytes count only the last block of a chain of reallocs."
    />
  );
}

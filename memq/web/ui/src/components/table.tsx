// A panel whose rows SQL sorts, searches and pages, so that its cost does not grow with the profile.
import type { Params } from '../backend/backend';
import { isMeasured } from '../core/recorder';
import { amend, useNumber, useText } from '../core/route';
import { query, sql } from '../core/sql';
import type { Row } from '../core/sql';
import { measuredColumns } from './columns';
import type { Column, ColumnSpec } from './columns';
import { Search } from './controls';
import { Grid } from './grid';
import { Panel } from './panel';
import type { PanelProps } from './panel';

interface TableProps extends Omit<PanelProps<Row>, 'query' | 'children'> {
  id: string; // Its state in the URL is ID.sort, ID.search and ID.page.
  from: string;
  params?: Params;
  columns: ColumnSpec[];
  sort: string; // A column, for its largest figures or first names; after a minus sign, the reverse.
  search?: string[]; // The columns or expressions to look in.
  select?: string; // The result's columns, from the rows `listed`. Only those of one page are worked out.
  size?: number;
  chosen?: (row: Row) => boolean;
}

// A kind such as use_after_free is shown with blanks.
const spoken = (text: string) => `replace(lower(${text}), '_', ' ')`;

// The URL's order is taken only if it names a column.
function findOrder(columns: Column[], candidates: (string | null)[]) {
  for (const text of candidates) {
    const by = columns.find(({ key }) => text === key || text === `-${key}`);
    if (by) return { text, key: by.key, descending: !by.layout === (text === by.key) };
  }
  throw new Error(`No column to sort by: ${candidates.join(', ')}`);
}

// For a table whose usual order is by a figure that was not measured.
const fallbackOrders = (columns: Column[]) => ['allocated_bytes', 'size', ...columns.map(({ key }) => key)];

function Pager({
  id,
  page,
  first,
  count,
  more,
}: {
  id: string;
  page: number;
  first: number;
  count: number;
  more: boolean;
}) {
  if (!page && !more) return null;
  const turn = (to: number) => amend({ [`${id}.page`]: to || null });
  return (
    <div class="pager">
      <span>
        Rows {first + 1}–{first + count}
      </span>
      <button aria-disabled={!page} onClick={() => page && turn(page - 1)}>
        Previous
      </button>
      <button aria-disabled={!more} onClick={() => more && turn(page + 1)}>
        Next
      </button>
    </div>
  );
}

export function Table({
  id,
  from,
  params,
  sort,
  search,
  select = '*',
  size = 10,
  chosen,
  ...panel
}: TableProps) {
  const columns = measuredColumns(panel.columns);
  const order = findOrder(columns, [
    useText(`${id}.sort`),
    sort,
    ...(isMeasured(sort) ? [] : fallbackOrders(columns)),
  ]);
  const page = useNumber(`${id}.page`) ?? 0;
  const term = useText(`${id}.search`);
  const matches =
    term && search?.map((name) => `instr(${spoken(name)}, ${spoken(':search')})`).join('\n   OR ');
  // One row more than is shown tells whether there is a next page. The first columns settle ties.
  const text = sql`
    SELECT ${select} FROM (
      ${from}
    ) listed${matches ? `\nWHERE ${matches}` : ''}
    ORDER BY "${order.key}"${order.descending ? ' DESC' : ' NULLS LAST'}, 1, 2
    LIMIT ${size + 1}${page ? ` OFFSET ${page * size}` : ''}`;

  const heading = ({ key, label, layout }: Column) => (
    <th
      key={key}
      scope="col"
      class={layout}
      aria-sort={key !== order.key ? undefined : order.descending ? 'descending' : 'ascending'}
    >
      <button
        onClick={() => amend({ [`${id}.sort`]: order.text === key ? `-${key}` : key, [`${id}.page`]: null })}
      >
        {label}
      </button>
    </th>
  );
  const pastTheEnd = <button onClick={() => amend({ [`${id}.page`]: null })}>Back to the first page</button>;
  return (
    <Panel
      {...panel}
      query={query(text, { ...params, search: term })}
      tools={
        <>
          {panel.tools}
          {search && <Search name={`${id}.search`} />}
        </>
      }
      empty={page ? pastTheEnd : matches ? `Nothing matches “${term}”.` : panel.empty}
    >
      {(rows) => (
        <>
          <Grid
            rows={rows.slice(0, size)}
            columns={columns}
            bar={order.key}
            chosen={chosen}
            heading={heading}
          />
          <Pager
            id={id}
            page={page}
            first={page * size}
            count={Math.min(size, rows.length)}
            more={rows.length > size}
          />
        </>
      )}
    </Panel>
  );
}

import { SizeHistogram } from '../charts/histogram';
import { column } from '../components/columns';
import { Filter } from '../components/controls';
import { Figure } from '../components/figure';
import { siteColumn, withSite } from '../components/links';
import { Table } from '../components/table';
import { exact } from '../core/format';
import { firstPages, here, useNumber } from '../core/route';
import { sql } from '../core/sql';

const SIZE = column({
  key: 'min_size',
  label: 'Size in bytes',
  layout: 'wide',
  cell: ({ min_size: low, max_size: high }) => (
    <a href={here({ ...firstPages(), low, high })}>
      <Figure value={low} unit="plain" />
      {high !== low && (
        <>
          {' '}
          to <Figure value={high} unit="plain" />
        </>
      )}
    </a>
  ),
});

export function Sizes() {
  const [low, high] = [useNumber('low'), useNumber('high')];
  const chosen = low !== null && high !== null;
  const sizes = sql`
    FROM sizes
    WHERE site_id NOT IN (SELECT id FROM sites WHERE kind <> 'heap')
    ${chosen ? '  AND min_size >= :low AND max_size <= :high' : ''}`;
  const filter = chosen && (
    <Filter clears={{ low: null, high: null }}>
      {low < high && `${exact(low, 'count')} to `}
      {exact(high, 'bytes')}
    </Filter>
  );
  return (
    <>
      <SizeHistogram
        title="Allocations by size"
        chosen={low}
        link={(bucket) => here({ ...firstPages(), low: bucket.low, high: bucket.high })}
        note="A bar covers the sizes from its label up to the next. Click one for its sizes and sites."
      />
      <Table
        id="sizes"
        title="Commonest sizes"
        half
        size={15}
        params={{ low, high }}
        tools={filter}
        sort="allocs"
        columns={[SIZE, 'allocs', 'sites']}
        from={`SELECT min_size, max_size, sum(allocs) AS allocs, count(*) AS sites\n${sizes}\nGROUP BY min_size, max_size`}
        note="Past 64 sizes, a site’s new ones are grouped by power of two."
      />
      <Table
        id="sites"
        title="Their sites"
        half
        size={15}
        params={{ low, high }}
        tools={filter}
        sort="allocs"
        columns={[siteColumn(), 'allocs']}
        from={withSite(`SELECT site_id, sum(allocs) AS allocs\n${sizes}\nGROUP BY site_id`)}
      />
    </>
  );
}

import { column, labelled, tag } from '../components/columns';
import { Facts } from '../components/facts';
import { idColumn, Place, placeColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Stack } from '../components/stack';
import { Table } from '../components/table';
import { useNumber } from '../core/route';
import { query, sql } from '../core/sql';

const WHAT = column({
  key: 'message',
  label: 'What happened',
  layout: 'prose',
  cell: (row) => (
    <>
      <Place row={row} />
      <p>{row.message}</p>
    </>
  ),
});

export function Errors() {
  return (
    <>
      <Notices kinds={['errors_capped', 'errors_suppressed']} />
      <Table
        id="errors"
        title="Memory errors"
        size={15}
        sort="id"
        search={['kind', 'function', 'message']}
        empty="No memory error was seen."
        columns={[idColumn('id', 'error', 'Error'), tag('kind'), WHAT, 'count']}
        from="SELECT id, kind, function, file, line, message, count FROM errors"
      />
    </>
  );
}

const SUMMARY = sql`
  SELECT kind, function, file, line, message, count, at, thread_id, object_id, site_id
  FROM errors WHERE id = :id`;

const FACTS = [
  placeColumn(),
  tag('kind'),
  'count',
  labelled('at', 'First at'),
  idColumn('thread_id', 'threads', 'Thread'),
  idColumn('object_id', 'object', 'Object'),
  idColumn('site_id', 'site', 'Site'),
];

export function ErrorPage() {
  const params = { id: useNumber('id') ?? -1 };
  return (
    <>
      <Panel title={`Error #${params.id}`} query={query(SUMMARY, params)} empty="There is no such error.">
        {([row]) => (
          <>
            <p class="lead">{row.message}</p>
            <Facts row={row} columns={FACTS} />
          </>
        )}
      </Panel>
      <Stack title="Where it happened" params={params} of="SELECT stack_id FROM errors WHERE id = :id" />
      <Stack
        title="Where its block was allocated"
        half
        params={params}
        of="SELECT s.stack_id FROM errors e JOIN sites s ON s.id = e.site_id WHERE e.id = :id"
      />
      <Stack
        title="Where its block was freed"
        half
        params={params}
        of="SELECT free_stack_id FROM errors WHERE id = :id"
      />
    </>
  );
}

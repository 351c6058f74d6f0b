import { column, labelled, tag, wideText } from '../components/columns';
import { idColumn, Place, PLACE_SEARCH, placeColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Stack } from '../components/stack';
import { Subject } from '../components/subject';
import { Table } from '../components/table';
import { sql } from '../core/sql';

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
        search={['kind', 'message', ...PLACE_SEARCH]}
        empty="No memory error was seen."
        columns={[idColumn('id', 'error', 'Error'), tag('kind'), WHAT, 'count']}
        from="SELECT id, kind, function, file, line, message, count FROM errors"
      />
    </>
  );
}

const SUMMARY = sql`
  SELECT kind, function, file, line, message, count, at, thread_id, object_id, site_id, free_stack_id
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
  return (
    <Subject noun="Error" summary={SUMMARY} facts={[[wideText('message', 'What happened')], FACTS]}>
      {(id, error) => (
        <>
          <Stack title="Where it happened" params={{ id }} of="SELECT stack_id FROM errors WHERE id = :id" />
          {error.site_id !== null && (
            <Stack
              title="Where its block was allocated"
              half
              params={{ id }}
              of="SELECT s.stack_id FROM errors e JOIN sites s ON s.id = e.site_id WHERE e.id = :id"
            />
          )}
          {error.free_stack_id !== null && (
            <Stack
              title="Where its block was freed"
              half
              params={{ id }}
              of="SELECT free_stack_id FROM errors WHERE id = :id"
            />
          )}
        </>
      )}
    </Subject>
  );
}

import { column, labelled, tag, text } from '../components/columns';
import { idColumn, Place, PLACE_SEARCH, placeColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Stack } from '../components/stack';
import { Subject } from '../components/subject';
import { Table } from '../components/table';
import { sql } from '../core/sql';
import type { Row } from '../core/sql';

const ORIGIN_COLUMNS = ['kind', 'function', 'file', 'line', 'name', 'offset', 'site_id'].map(
  (name) => `origin_${name}`,
);

// The join supplies the columns that a profile of format 1 lacks.
const ERRORS = `errors NATURAL LEFT JOIN (SELECT ${ORIGIN_COLUMNS.map((name) => `NULL AS ${name}`).join(', ')})`;

const ORIGIN_TITLES: Record<string, string> = {
  heap: 'Origin: the allocation that left it undefined',
  pool: 'Origin: the pool allocation that left it undefined',
  stack: 'Origin: the function whose frame held it',
  client: 'Origin: the request that made it undefined',
};

// The views show the origin apart from the message, with links.
const withoutOrigin = (row: Row) => String(row.message).replace(/; origin: .*/s, '');

function Origin({ row }: { row: Row }) {
  return (
    <>
      <span class="tag">{row.origin_kind}</span> {row.origin_name !== null && <code>{row.origin_name}</code>}{' '}
      <Place row={row} prefix="origin_" />
    </>
  );
}

const WHAT = column({
  key: 'message',
  label: 'What happened',
  layout: 'prose',
  cell: (row) => (
    <>
      <Place row={row} />
      <p>{withoutOrigin(row)}</p>
      {row.origin_kind !== null && (
        <p class="origin">
          Origin <Origin row={row} />
        </p>
      )}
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
        search={['kind', 'message', ...PLACE_SEARCH, "origin_file || ':' || origin_line"]}
        empty="No memory error was seen."
        columns={[idColumn('id', 'error', 'Error'), tag('kind'), WHAT, 'count']}
        from={sql`
          SELECT id, kind, function, file, line, message, count,
                 origin_kind, origin_name, origin_function, origin_file, origin_line
          FROM ${ERRORS}`}
      />
    </>
  );
}

const SUMMARY = sql`
  SELECT kind, function, file, line, message, count, at, thread_id, object_id, site_id, free_stack_id,
         ${ORIGIN_COLUMNS.join(', ')}
  FROM ${ERRORS} WHERE id = :id`;

const MESSAGE = column({ key: 'message', label: 'What happened', layout: 'wide', cell: withoutOrigin });

const FACTS = [
  placeColumn(),
  tag('kind'),
  'count',
  labelled('at', 'First at'),
  idColumn('thread_id', 'threads', 'Thread'),
  idColumn('object_id', 'object', 'Object'),
  idColumn('site_id', 'site', 'Site'),
];

const ORIGIN_FACTS = [
  tag('origin_kind', 'Born in'),
  text('origin_name', 'Variable or field'),
  placeColumn('Origin', 'origin_'),
  idColumn('origin_site_id', 'site', 'Origin’s site'),
  labelled('origin_offset', 'Offset in that block'),
];

export function ErrorPage() {
  return (
    <Subject
      noun="Error"
      summary={SUMMARY}
      facts={(error) => [[MESSAGE], FACTS, ...(error.origin_kind === null ? [] : [ORIGIN_FACTS])]}
    >
      {(id, error) => (
        <>
          <Stack title="Where it happened" params={{ id }} of="SELECT stack_id FROM errors WHERE id = :id" />
          {error.origin_kind !== null && (
            <Stack
              title={ORIGIN_TITLES[String(error.origin_kind)] ?? 'Origin'}
              half
              params={{ id }}
              of="SELECT origin_stack_id FROM errors WHERE id = :id"
            />
          )}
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

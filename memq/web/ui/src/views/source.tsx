import { useCallback, useMemo, useRef } from 'preact/hooks';
import { ACCESSES, column, SUMMED_ACCESSES, text, wideText } from '../components/columns';
import { Grid } from '../components/grid';
import { useLibcFilter } from '../components/libc';
import { choosing, functionColumn, moduleColumn } from '../components/links';
import { SitesThrough, TouchedMemory } from '../components/memory';
import { Notice } from '../components/notices';
import { Frame, Loading, Message, Panel, Problem } from '../components/panel';
import { Table } from '../components/table';
import { baseName } from '../core/format';
import { isNative } from '../core/recorder';
import { href, useNumber, useText } from '../core/route';
import { failureOf } from '../core/scheduler';
import { useLoaded, useQuery, useSession } from '../core/session';
import { query, sql } from '../core/sql';
import { SourceText } from '../editor/source_text';
import type { Margin } from '../editor/source_text';

type Line = Record<string, number> & { line: number };

// For each table: the one that has inlined library code at the program's own lines, the columns to take, and its rows.
const INLINED = {
  lines: ['inlined_work', 'instructions, reads, writes', ''],
  accesses: ['inlined_work', 'site_id, object_kind, reads, writes', ' WHERE object_kind IS NOT NULL'],
  line_misses: ['inlined_misses', 'd1_read_misses, d1_write_misses', ''],
  variable_accesses: ['inlined_variable_accesses', 'variable_id, variable, reads, writes', ''],
  field_accesses: ['inlined_field_accesses', 'type_id, type, field, byte_offset, reads, writes', ''],
} as const;

// The rows of a table, and those of the library code that was inlined into a line.
function useWithInlined(table: keyof typeof INLINED): string {
  const [inlined, columns, where] = INLINED[table];
  if (!useSession().tables.has(inlined)) return table;
  return sql`
    (SELECT function, file, line, ${columns} FROM ${table} UNION ALL
     SELECT function, file, line, ${columns} FROM ${inlined}${where})`;
}

const executedIn = (lines: string) => sql`
  SELECT line, sum(instructions) AS instructions, sum(reads) AS reads, sum(writes) AS writes
  FROM ${lines} WHERE file = :file GROUP BY line`;

const missedIn = (misses: string) => sql`
  SELECT line, sum(d1_read_misses + d1_write_misses) AS d1_misses
  FROM ${misses} WHERE file = :file GROUP BY line`;

const ALLOCATED = sql`
  SELECT line, sum(allocated_bytes) AS allocated_bytes
  FROM (SELECT DISTINCT s.id, f.line, s.allocated_bytes
        FROM sites s CROSS JOIN frames f ON f.stack_id = s.stack_id
        WHERE s.kind = 'heap' AND f.file = :file)
  GROUP BY line`;

const AT_THE_LIBRARY = 'This profile has the work of inlined library code at the library’s lines.';

const FILE = column({
  key: 'file',
  layout: 'wide',
  cell: ({ file }) => (
    <span class="place">
      <a href={href('source', { file })}>{baseName(String(file))}</a>
      <span class="faint name" title={String(file)}>
        {file}
      </span>
    </span>
  ),
});

function Files() {
  const libc = useLibcFilter();
  return (
    <Table
      id="files"
      title="Files"
      tools={libc.control}
      size={25}
      sort="instructions"
      search={['file', 'module']}
      columns={[FILE, moduleColumn(), 'instructions', ...ACCESSES]}
      from={sql`
        SELECT file, (SELECT module FROM functions WHERE id = function_id) AS module,
               sum(instructions) AS instructions,
               ${SUMMED_ACCESSES}
        FROM lines WHERE file IS NOT NULL GROUP BY file
        HAVING ${libc.condition}
        UNION ALL
        SELECT file, NULL, sum(instructions), NULL, NULL, NULL, NULL
        FROM functions WHERE file GLOB '*.py' GROUP BY file`}
      empty="None of the program’s code that ran has debug info. Build with -g."
    />
  );
}

// A query that fails, as that for misses does without its analysis, has no columns in the margin.
function margins(lines: Line[] | undefined, metrics: string[]): Margin[] {
  if (!lines?.length) return [];
  return metrics.map((metric) => ({
    metric,
    values: new Map(lines.map((row) => [row.line, row[metric] ?? 0])),
  }));
}

function Text({ file, line, lines }: { file: string; line: number | null; lines: string }) {
  const { backend, tables } = useSession();
  const source = useLoaded(useCallback(() => backend.source(file), [backend, file]));
  const executed = useQuery<Line>(query(executedIn(lines), { file })).rows;
  const missed = useQuery<Line>(query(missedIn(useWithInlined('line_misses')), { file })).rows;
  const allocated = useQuery<Line>(query(ALLOCATED, { file }), 'slow');
  const columns = useMemo(
    () => [
      ...margins(executed, ['instructions', 'reads', 'writes']),
      ...margins(missed, ['d1_misses']),
      ...margins(allocated.rows, ['allocated_bytes']),
    ],
    [executed, missed, allocated.rows],
  );

  function body() {
    if (source.error) return <Problem error={failureOf(source.error)} />;
    if (source.value === undefined) return <Loading />;
    if (source.value === null)
      return <Message>The text of this file is not to be had here. Its figures are below.</Message>;
    return (
      <>
        {source.value.stale && (
          <Notice>
            This file has changed since the build, so the figures may be beside the wrong lines.
          </Notice>
        )}
        <SourceText file={file} text={source.value.text} margins={columns} line={line} />
      </>
    );
  }
  return (
    <Frame
      title={baseName(file)}
      query={query(executedIn(lines), { file })}
      busy={allocated.loading || !Object.keys(source).length}
      tools={
        <span class="faint name" title={file}>
          {file}
        </span>
      }
      note={
        source.value &&
        `Allocated is heap memory, and includes what a line’s callees allocate. ${tables.has('inlined_work') ? 'The other figures include the library code that was inlined into it.' : isNative() ? '' : AT_THE_LIBRARY}`
      }
    >
      {body()}
    </Frame>
  );
}

function Variables({ file, line }: { file: string; line: number }) {
  const isWhole = useSession().tables.has('inlined_variable_accesses');
  const used = sql`
    SELECT variable, sum(reads) AS reads, sum(writes) AS writes
    FROM ${useWithInlined('variable_accesses')} WHERE file = :file AND line = :line GROUP BY variable_id
    UNION ALL
    SELECT type || ': ' || ifnull(field, '(padding)'), sum(reads), sum(writes)
    FROM ${useWithInlined('field_accesses')} WHERE file = :file AND line = :line GROUP BY type_id, byte_offset, field
    ORDER BY reads DESC, writes DESC`;
  return (
    <Panel
      title="Variables and fields that it accesses"
      half
      empty={isWhole ? undefined : `None in its own code. ${AT_THE_LIBRARY}`}
      query={query(used, { file, line })}
    >
      {(rows) => <Grid rows={rows} columns={[wideText('variable', 'Name'), 'reads', 'writes']} bar="reads" />}
    </Panel>
  );
}

function File({ file }: { file: string }) {
  const lines = useWithInlined('lines');
  const accesses = useWithInlined('accesses');
  const asked = useNumber('line');
  const hottest = useQuery<Line>(
    query(
      isNative()
        ? `${ALLOCATED} ORDER BY 2 DESC, line LIMIT 1`
        : `${executedIn(lines)} ORDER BY instructions DESC, line LIMIT 1`,
      { file },
    ),
  ).rows?.[0];
  const first = useRef<number | null>(null);
  // A refresh must not move the cursor.
  first.current ??= hottest?.line ?? null;
  const line = asked ?? first.current;
  const code = { where: 'file = :file AND line = :line', params: { file, line } };
  return (
    <>
      <Text file={file} line={line} lines={lines} />
      {line !== null && (
        <>
          <h2 class="section">Line {line}</h2>
          <TouchedMemory from={`${accesses} WHERE ${code.where}`} params={code.params} />
          <SitesThrough {...code} />
          <Variables file={file} line={line} />
        </>
      )}
      <Table
        id="lines"
        title="Hottest lines of the file"
        half
        params={{ file }}
        sort="instructions"
        chosen={(row) => row.line === line}
        columns={[
          choosing(text('line'), (row) => ({ line: row.line })),
          functionColumn('function', ''),
          'instructions',
          'reads',
          'writes',
        ]}
        from={sql`
          SELECT line, function, file, sum(instructions) AS instructions, sum(reads) AS reads, sum(writes) AS writes
          FROM ${lines} WHERE file = :file GROUP BY line, function`}
      />
    </>
  );
}

// A native run knows only the files on its stacks.
function AllocatingFiles() {
  return (
    <Table
      id="files"
      title="Files"
      size={25}
      cost="slow"
      sort="allocated_bytes"
      search={['file']}
      columns={[FILE, 'allocated_bytes', 'allocs']}
      from={sql`
        SELECT file, sum(allocated_bytes) AS allocated_bytes, sum(allocs) AS allocs
        FROM (SELECT DISTINCT s.id, f.file, s.allocated_bytes, s.allocs
              FROM sites s CROSS JOIN frames f ON f.stack_id = s.stack_id
              WHERE s.kind = 'heap' AND f.file IS NOT NULL AND NOT f.in_runtime)
        GROUP BY file`}
      empty="None of the program’s code that allocated has debug info. Build with -g."
      note="A file counts all that was allocated while its code was on the stack."
    />
  );
}

export function Source() {
  const file = useText('file');
  return file ? <File file={file} /> : isNative() ? <AllocatingFiles /> : <Files />;
}

import { labelled, tag } from '../components/columns';
import { Facts } from '../components/facts';
import { idColumn, placeColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { useNumber } from '../core/route';
import { query, sql } from '../core/sql';
import { VERDICT } from './loops';

const FIGURES = ['total_instructions', 'entries', 'iterations', 'min_trips', 'max_trips'];

const SUMMARY = sql`
  SELECT function, file, line, parent_id, ${VERDICT},
         ${FIGURES.join(', ')}
  FROM loops WHERE id = :id`;

const DEPENDENCES = sql`
  SELECT CASE kind WHEN 'raw' THEN 'read after write' WHEN 'war' THEN 'write after read'
                   ELSE 'write after write' END AS kind,
         source_line, source_function, source_file, sink_function, sink_file, sink_line,
         count, min_distance, max_distance, iif(on_stack, 'stack', 'memory') AS through
  FROM dependences WHERE loop_id = :id`;

const PATTERNS = sql`
  SELECT function, line, file, access, pattern, size, stride, outer_stride, sum(count) AS count
  FROM patterns WHERE loop_id = :id
  GROUP BY function, file, line, access, pattern, size, stride, outer_stride`;

export function Loop() {
  const id = useNumber('id') ?? -1;
  return (
    <>
      <Panel title={`Loop #${id}`} query={query(SUMMARY, { id })} empty="There is no such loop.">
        {([row]) => (
          <Facts
            row={row}
            columns={[placeColumn(), tag('verdict'), idColumn('parent_id', 'loop', 'Inside'), ...FIGURES]}
          />
        )}
      </Panel>
      <Table
        id="dependences"
        title="Dependences between iterations"
        params={{ id }}
        from={DEPENDENCES}
        sort="count"
        columns={[
          tag('kind'),
          placeColumn('Earlier', 'source_'),
          placeColumn('Later', 'sink_'),
          tag('through'),
          'count',
          'min_distance',
          'max_distance',
        ]}
        empty="None went through memory in this run. Values carried in registers are not seen."
        note={<Notices kinds={['dependences_capped']} />}
      />
      <Table
        id="patterns"
        title="Access patterns"
        params={{ id }}
        from={PATTERNS}
        sort="count"
        empty="Its own code accesses no memory."
        columns={[
          placeColumn(),
          tag('access'),
          tag('pattern'),
          'size',
          labelled('stride', 'Stride', 'bytes'),
          labelled('outer_stride', 'Outer stride', 'bytes'),
          'count',
        ]}
      />
    </>
  );
}

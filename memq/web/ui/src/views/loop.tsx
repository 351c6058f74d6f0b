import { labelled, tag } from '../components/columns';
import { idColumn, placeColumn } from '../components/links';
import { Notices } from '../components/notices';
import { Subject } from '../components/subject';
import { Table } from '../components/table';
import { sql } from '../core/sql';
import { LOOPS, VERDICT } from './loops';

const FIGURES = ['entries', 'iterations', 'min_trips', 'max_trips'];

const SUMMARY = sql`
  SELECT function, file, line, parent_id, ${VERDICT}, reason, clause,
         total_instructions, ${FIGURES.join(', ')}
  FROM ${LOOPS} WHERE id = :id`;

const DEPENDENCES = sql`
  SELECT CASE kind WHEN 'raw' THEN 'read after write' WHEN 'war' THEN 'write after read'
                   ELSE 'write after write' END AS kind,
         source_line, source_function, source_file, sink_function, sink_file, sink_line,
         count, min_distance, max_distance, variable, iif(on_stack, 'stack', via) AS through
  FROM dependences NATURAL LEFT JOIN (SELECT 'memory' AS via, NULL AS variable) WHERE loop_id = :id`;

const PATTERNS = sql`
  SELECT function, line, file, access, pattern, size, stride, outer_stride, sum(count) AS count
  FROM patterns WHERE loop_id = :id
  GROUP BY function, file, line, access, pattern, size, stride, outer_stride`;

const FACTS = [
  placeColumn(),
  tag('verdict'),
  'reason',
  labelled('clause', 'OpenMP clause'),
  idColumn('parent_id', 'loop', 'Inside'),
  labelled('total_instructions', 'Instructions, with callees'),
  ...FIGURES,
];

export function Loop() {
  return (
    <Subject noun="Loop" summary={SUMMARY} facts={[FACTS]}>
      {(id) => (
        <>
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
              'variable',
              'count',
              'min_distance',
              'max_distance',
            ]}
            empty="There were none in this run, counters aside."
            note={
              <>
                <Notices kinds={['dependences_capped']} />
                Distances are in iterations, and unknown from 1,048,576 up.
              </>
            }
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
      )}
    </Subject>
  );
}

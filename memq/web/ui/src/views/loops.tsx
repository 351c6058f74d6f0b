import { column, labelled, tag } from '../components/columns';
import { Filter, Select } from '../components/controls';
import { Figure } from '../components/figure';
import { Grid } from '../components/grid';
import { FunctionLink, idColumn, PLACE_SEARCH, placeColumn, SourceLink } from '../components/links';
import { Notice, Notices } from '../components/notices';
import { Panel } from '../components/panel';
import { Table } from '../components/table';
import { here, href, useChoice, useNumber } from '../core/route';
import { query, shareOf, sql } from '../core/sql';

const PERCENTS = ['2', '0.5', '0.1', '10'] as const;
const MOST_ROWS = 300;

// The join supplies the columns that a profile of format 1 lacks.
export const LOOPS = 'loops NATURAL LEFT JOIN (SELECT NULL AS verdict, NULL AS reason, NULL AS clause)';
export const VERDICT = "ifnull(verdict, iif(max_trips > 1, 'unknown', 'not_repeated')) AS verdict";

// Depth first, and the costliest child first.
const TREE = sql`
  WITH RECURSIVE
  large AS MATERIALIZED (
    SELECT * FROM contexts
    WHERE 100.0 * total_instructions >= :percent * ifnull(
      (SELECT total_instructions FROM contexts WHERE id = :root), (SELECT instructions FROM process))),
  tree(id, depth, total) AS (
    SELECT id, 0, total_instructions FROM large WHERE iif(:root IS NULL, parent_id IS NULL, id = :root)
    UNION ALL
    SELECT c.id, depth + 1, c.total_instructions FROM tree JOIN large c ON c.parent_id = tree.id
    ORDER BY 2 DESC, 3 DESC, 1),
  numbered AS MATERIALIZED (SELECT row_number() OVER () AS position, id, depth FROM tree)
  SELECT c.id, n.depth, c.loop_id, c.function_id, c.function, c.file, c.line, c.thread_id,
         ${shareOf('c.total_instructions', 'instructions')} AS share,
         c.instructions, c.entries, c.iterations, c.working_set_bytes, c.working_set_exact,
         (SELECT ${VERDICT} FROM ${LOOPS} WHERE id = c.loop_id) AS verdict
  FROM numbered n JOIN large c ON c.id = n.id ORDER BY n.position`;

const NODE = column({
  key: 'function',
  label: 'Call or loop',
  layout: 'wide',
  cell: (row) => (
    <span class="place tree-node" style={{ '--depth': Number(row.depth) }}>
      <a class="faint" href={here({ root: row.id })} title="Show only this and what is under it">
        ▸
      </a>
      {row.loop_id === null ? (
        <FunctionLink name={row.function} id={row.function_id} />
      ) : (
        <a class="name loop" href={href('loop', { id: row.loop_id })}>
          loop #{row.loop_id}
        </a>
      )}
      <SourceLink file={row.file} line={row.line} />
      {row.verdict && tag('verdict').cell(row)}
    </span>
  ),
});

const WORKING_SET = column({
  key: 'working_set_bytes',
  cell: (row) => (
    <>
      {row.working_set_exact === 0 && '≈ '}
      <Figure value={row.working_set_bytes} unit="bytes" />
    </>
  ),
});

const TREE_COLUMNS = [
  NODE,
  labelled('thread_id', 'Thread'),
  labelled('share', 'Total'),
  labelled('instructions', 'Own instructions'),
  'entries',
  'iterations',
  WORKING_SET,
];

export function Loops() {
  const params = { percent: Number(useChoice('least', PERCENTS)), root: useNumber('root') };
  const tools = (
    <>
      {params.root !== null && <Filter clears={{ root: null }}>One branch</Filter>}
      <Select
        name="least"
        label="Smallest share"
        choices={PERCENTS}
        describe={(percent) => `From ${percent}%`}
      />
    </>
  );
  return (
    <>
      <Notices kinds={['contexts_capped', 'loops_capped', 'loops_unknown']} />
      <Panel
        title="Loop tree"
        query={query(TREE, params, MOST_ROWS)}
        tools={tools}
        note="A private loop needs a buffer for each thread, and a reduction an accumulator for each. Verdicts are of this run; other input may reveal other dependences. A working set is the most bytes that one entry touched; with ≈, another thread, a coroutine or a signal handler may have made it inexact."
      >
        {(rows, truncated) => (
          <>
            <Grid rows={rows} columns={TREE_COLUMNS} bar="share" />
            {truncated && <Notice>Only the first {MOST_ROWS} rows are shown.</Notice>}
          </>
        )}
      </Panel>
      <Table
        id="loops"
        title="All loops"
        sort="share"
        search={PLACE_SEARCH}
        columns={[
          idColumn('id', 'loop', 'Loop'),
          placeColumn(),
          tag('verdict'),
          labelled('detail', 'Clause or reason'),
          labelled('share', 'Total'),
          'depth',
          'entries',
          'iterations',
          labelled('trips', 'Mean trips'),
        ]}
        from={sql`
          SELECT id, function, file, line, ${VERDICT}, ifnull(clause, reason) AS detail, depth, entries, iterations,
                 ${shareOf('total_instructions', 'instructions')} AS share,
                 1.0 * iterations / entries AS trips
          FROM ${LOOPS}`}
      />
    </>
  );
}

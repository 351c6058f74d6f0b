import { ACCESSES, column, labelled } from '../components/columns';
import { Select, Tabs } from '../components/controls';
import { joinNamesake, useNamesakes } from '../components/declarations';
import { functionColumn, FunctionLink, moduleColumn, placeColumn, SourceLink } from '../components/links';
import { Table } from '../components/table';
import { unitOf } from '../core/format';
import { isNative, measured } from '../core/recorder';
import { useChoice } from '../core/route';
import { shareOf, sql } from '../core/sql';
import { describeMetric, SITE_METRICS } from './metrics';

const SHOWN = ['execution', 'heap'] as const;

const tabs = <Tabs name="show" label="Figures" choices={SHOWN} />;

const NAME = column({
  ...functionColumn('name', 'id'),
  cell: ({ name, id, file, line }) => (
    <span class="place">
      <FunctionLink name={name} id={id} />
      <SourceLink file={file} line={line} />
    </span>
  ),
});

function Execution() {
  return (
    <Table
      id="functions"
      title="Functions"
      size={25}
      sort="instructions"
      search={['name', 'module']}
      tools={tabs}
      columns={[NAME, moduleColumn(), 'instructions', 'share', 'total_instructions', 'calls', ...ACCESSES]}
      from={sql`
        SELECT id, name, file, line, module, instructions, ${shareOf('instructions', 'instructions')} AS share,
               total_instructions, calls, ${ACCESSES.join(', ')}
        FROM functions`}
      note="These are machine functions, so an inlined one is part of its caller. Reads and writes are a function’s own."
    />
  );
}

function Heap() {
  const namesakes = useNamesakes();
  const metric = useChoice('metric', measured(SITE_METRICS));
  const unit = unitOf(metric);
  return (
    <Table
      id="heap"
      title="Functions"
      size={25}
      cost="slow"
      sort="total"
      search={['function']}
      tools={
        <>
          <Select name="metric" label="Metric" choices={measured(SITE_METRICS)} describe={describeMetric} />
          {!isNative() && tabs}
        </>
      }
      columns={[
        placeColumn('Function'),
        labelled('total', 'Total', unit),
        labelled('self', 'Self', unit),
        'sites',
      ]}
      from={sql`
        WITH counted AS MATERIALIZED (
          SELECT id, stack_id, function, file, line, ${metric} AS value FROM sites WHERE kind = 'heap' AND ${metric} > 0),
        ${namesakes}
        SELECT function, file, line, function_id, sum(value) AS total, sum(value * is_place) AS self, count(*) AS sites
        FROM (SELECT s.id, f.function, n.file, n.line, n.id AS function_id, s.value,
                     max(s.function = f.function AND s.file IS f.file AND s.line IS f.line) AS is_place
              FROM counted s CROSS JOIN frames f ON f.stack_id = s.stack_id
              ${joinNamesake()}
              GROUP BY 1, 2, 3, 4, 5)
        GROUP BY function, file, line, function_id`}
      empty="Nothing counts for this metric."
      note="Total covers each site with the function on its stack, once. Self covers the sites that are named after it."
    />
  );
}

export const Functions = () => (useChoice('show', SHOWN) === 'heap' || isNative() ? <Heap /> : <Execution />);

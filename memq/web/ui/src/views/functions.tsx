import { ACCESSES, labelled } from '../components/columns';
import { Select, Tabs } from '../components/controls';
import { functionColumn, moduleColumn } from '../components/links';
import { Table } from '../components/table';
import { unitOf } from '../core/format';
import { useChoice } from '../core/route';
import { shareOf, sql } from '../core/sql';
import { describeMetric, SITE_METRICS } from './metrics';

const SHOWN = ['execution', 'heap'] as const;

const tabs = <Tabs name="show" label="Figures" choices={SHOWN} />;

function Execution() {
  return (
    <Table
      id="functions"
      title="Functions"
      size={25}
      sort="instructions"
      search={['name', 'module']}
      tools={tabs}
      columns={[
        functionColumn('name', 'id'),
        moduleColumn(),
        'instructions',
        'share',
        'total_instructions',
        'calls',
        ...ACCESSES,
      ]}
      from={sql`
        SELECT id, name, module, instructions, ${shareOf('instructions', 'instructions')} AS share,
               total_instructions, calls, ${ACCESSES.join(', ')}
        FROM functions`}
      note="These are machine functions, so an inlined one is part of its caller. Reads and writes are a function’s own."
    />
  );
}

function Heap() {
  const metric = useChoice('metric', SITE_METRICS);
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
          <Select name="metric" label="Metric" choices={SITE_METRICS} describe={describeMetric} />
          {tabs}
        </>
      }
      columns={[
        functionColumn('function', ''),
        labelled('total', 'Total', unit),
        labelled('self', 'Self', unit),
        'sites',
      ]}
      from={sql`
        WITH counted AS MATERIALIZED (
          SELECT id, stack_id, function, ${metric} AS value FROM sites WHERE kind = 'heap' AND ${metric} > 0)
        SELECT function, sum(value) AS total, sum(value * is_place) AS self, count(*) AS sites
        FROM (SELECT DISTINCT s.id, f.function, s.value, s.function = f.function AS is_place
              FROM counted s CROSS JOIN frames f ON f.stack_id = s.stack_id)
        GROUP BY function`}
      empty="Nothing counts for this metric."
      note="Total covers each site with the function on its stack, once. Self covers the sites that are named after it."
    />
  );
}

export const Functions = () => (useChoice('show', SHOWN) === 'heap' ? <Heap /> : <Execution />);

// A function of the source: its machine functions, of which it may have none or several, and its inlined copies.
import type { Params } from '../backend/backend';
import { ACCESSES, column, SUMMED_ACCESSES } from '../components/columns';
import { useDeclarations } from '../components/declarations';
import { Facts } from '../components/facts';
import { functionColumn, moduleColumn, placeColumn, SourceLink } from '../components/links';
import { SitesThrough, TouchedMemory } from '../components/memory';
import { Loading, Panel } from '../components/panel';
import { Table } from '../components/table';
import { baseName } from '../core/format';
import { href, useNumber, useText } from '../core/route';
import { useQuery, useSession } from '../core/session';
import { query, sql } from '../core/sql';

const FIGURES = ['instructions', 'total_instructions', 'calls', ...ACCESSES];

// The one that the address asks for comes first.
const namesakesIn = (declarations: string) => sql`
  WITH declared AS MATERIALIZED (SELECT * FROM (${declarations}) WHERE name = :name)
  SELECT f.id, signature, module, d.file, d.line, d.end_line, (SELECT count(*) FROM declared) AS declarations,
         address, (SELECT min(address) FROM functions WHERE name = :name AND address > f.address) AS end_address,
         ${FIGURES.join(', ')}
  FROM declared d LEFT JOIN functions f ON f.name = :name AND f.file IS d.file AND f.line IS d.line
  ORDER BY f.id IS ifnull(:id, -1) DESC, iif(d.file IS NULL AND address <= :address, address, 0) DESC,
           ifnull(d.file = :file AND :line >= d.line AND :line < d.end_line, 0) DESC,
           d.file IS :file DESC, total_instructions DESC, f.id, d.file, d.line`;

interface Namesake {
  id: number | null;
  signature: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
  end_line: number;
  address: number | null;
  end_address: number | null;
  declarations: number;
}

const NAMES = [
  column({ key: 'signature', layout: 'wide' }),
  column({
    key: 'file',
    label: 'Declared at',
    layout: 'text',
    cell: (row) => (row.file ? <SourceLink file={row.file} line={row.line} /> : 'No debug info'),
  }),
  moduleColumn(),
];

function Calls({ id, title, side, other }: { id: number; title: string; side: string; other: string }) {
  return (
    <Table
      id={other}
      title={title}
      half
      params={{ id }}
      sort="total_instructions"
      columns={[
        functionColumn(other, `${other}_id`),
        'calls',
        { key: 'total_instructions', label: 'Instructions' },
      ]}
      from={`SELECT ${other}_id, ${other}, calls, total_instructions FROM call_edges WHERE ${side}_id = :id`}
    />
  );
}

function Others({ name, others }: { name: string; others: Namesake[] }) {
  return (
    <p class="namesakes">
      Others of this name:
      {others.map(({ id, signature, file, line }, index) => (
        <a key={index} href={href('function', { name, id, file, line })} title={signature ?? 'Only inlined'}>
          {id !== null && `#${id} `}
          {file && `${baseName(file)}:${line}`}
        </a>
      ))}
    </p>
  );
}

function Copies({ lines, params }: { lines: string; params: Params }) {
  const copies = sql`
    SELECT function_id, (SELECT name FROM functions WHERE id = function_id) AS host,
           sum(instructions) AS instructions, ${SUMMED_ACCESSES}
    FROM ${lines} GROUP BY function_id`;
  const isInlined = useQuery(query(`SELECT 1 FROM (${copies}) WHERE function_id IS NOT :id LIMIT 1`, params));
  if (!isInlined.rows?.length) return null;
  const figures = ['instructions', ...ACCESSES];
  return (
    <>
      <Panel
        title="With its inlined copies"
        query={query(`SELECT sum(instructions) AS instructions, ${SUMMED_ACCESSES} FROM (${copies})`, params)}
      >
        {([row]) => <Facts row={row} columns={figures} />}
      </Panel>
      <Table
        id="copies"
        title="Its copies"
        params={params}
        sort="instructions"
        columns={[functionColumn('host', 'function_id', 'In the machine function'), ...figures]}
        from={copies}
      />
    </>
  );
}

// Without debug info, a stack's frames can still tell functions of one name apart.
const IN_ITS_CODE =
  'module IS :module AND address >= ifnull(:address, 0) AND address < ifnull(:end_address, address + 1)';

// A condition on a Place.
function placesOf(chosen: Namesake | undefined): string {
  if (!chosen || chosen.declarations === 1) return 'function = :name';
  if (chosen.file === null) return 'function = :name AND file IS NULL';
  return 'function = :name AND file = :file AND line >= :line AND line < :end_line';
}

// The function's rows of a table: all of the machine function's, and of its copies in others, those at its `places`
// and those of the library code that was inlined there. A clone has its own page.
function workIn(table: 'lines' | 'accesses', places: string, hasInlined: boolean): string {
  const own = table === 'lines' ? 'instructions' : 'site_id, object_kind';
  const columns = ['function_id, function, file, line', own, ...ACCESSES].join(', ');
  const inCopies = sql`
    ${places}
    AND function_id NOT IN (SELECT id FROM functions WHERE name = :name AND file IS :file AND line IS :line)`;
  const library = sql`
    UNION ALL
    SELECT ${columns} FROM inlined_work WHERE ${inCopies}${table === 'lines' ? '' : ' AND object_kind NOTNULL'}`;
  return sql`
    (SELECT ${columns} FROM ${table} WHERE function_id = :id OR ${inCopies}
     ${hasInlined ? library : ''})`;
}

export function FunctionPage() {
  const name = useText('name') ?? '';
  const hasInlined = useSession().tables.has('inlined_work');
  const asked = {
    name,
    id: useNumber('id'),
    file: useText('file'),
    line: useNumber('line'),
    address: useNumber('address'),
  };
  const namesakes = query(namesakesIn(useDeclarations()), asked);
  const { rows, loading } = useQuery<Namesake>(namesakes);
  if (loading) return <Loading />;
  const [chosen, ...others] = rows ?? [];
  const { id = null, file = null, line = null, end_line = null, module = null } = chosen ?? {};
  const { address = null, end_address = null } = chosen ?? {};
  const params = { name, id, file, line, end_line, module, address, end_address };
  const places = placesOf(chosen);
  const lines = workIn('lines', places, hasInlined);
  const accesses = workIn('accesses', places, hasInlined);
  return (
    <>
      <Panel
        title={name}
        query={namesakes}
        empty="No machine function of this name ran. If it was inlined, its lines are below."
        note={chosen && id === null && 'It ran only where it was inlined.'}
      >
        {([row]) => (
          <>
            <Facts row={row} columns={id === null ? NAMES.slice(1, 2) : NAMES} />
            {id !== null && <Facts row={row} columns={FIGURES} />}
            {others.length > 0 && <Others name={name} others={others} />}
          </>
        )}
      </Panel>
      <Copies lines={lines} params={params} />
      {id !== null && <Calls id={id} title="Callers" side="callee" other="caller" />}
      {id !== null && <Calls id={id} title="Callees" side="caller" other="callee" />}
      <Table
        id="lines"
        title="Its lines"
        params={params}
        sort="instructions"
        columns={[placeColumn(), 'instructions', ...ACCESSES]}
        from={sql`
          SELECT function, line, file, function_id, sum(instructions) AS instructions,
                 ${SUMMED_ACCESSES}
          FROM ${lines} GROUP BY function, file, line`}
      />
      <TouchedMemory from={accesses} params={params} />
      <SitesThrough
        where={others.length && !file ? `${places} AND ${IN_ITS_CODE}` : places}
        params={params}
      />
    </>
  );
}

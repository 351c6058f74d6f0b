import { ACCESSES, SUMMED_ACCESSES, tag, text, wideText } from '../components/columns';
import type { Column } from '../components/columns';
import { Filter, Tabs } from '../components/controls';
import { useLibcFilter } from '../components/libc';
import { BY_PLACE, choosing, idColumn, moduleColumn, placeColumn, SourceLink } from '../components/links';
import { Notices } from '../components/notices';
import { Table } from '../components/table';
import { useChoice, useNumber, useText } from '../core/route';
import { sql } from '../core/sql';

const SCOPES = ['static', 'local'] as const;

const DECLARED: Column = {
  ...text('file', 'Declared at'),
  cell: (row) => <SourceLink file={row.file} line={row.line} />,
};

export function Globals() {
  const libc = useLibcFilter();
  const local = useChoice('scope', SCOPES) === 'local';
  const [id, name] = [useNumber('id'), useText('name')];
  const variable = choosing(wideText('name', 'Variable'), (row) => ({
    id: row.id,
    name: row.name,
    'uses.page': null,
  }));
  return (
    <>
      <Table
        id="variables"
        title="Variables"
        size={15}
        sort="reads"
        search={['name', 'type', 'module']}
        tools={
          <>
            {libc.control}
            <Tabs name="scope" label="Scope" choices={SCOPES} />
          </>
        }
        chosen={(row) => row.id === id}
        columns={[variable, tag('kind'), text('type'), DECLARED, moduleColumn(), 'size', 'reads', 'writes']}
        from={sql`
          SELECT id, name, kind, type, file, line, module, size, reads, writes
          FROM variables WHERE kind ${local ? 'NOT IN' : 'IN'} ('global', 'tls')
            AND ${libc.condition}`}
        note={<Notices kinds={['variables_missed', 'no_types']} />}
      />
      {id !== null && (
        <Table
          id="uses"
          title="Who accesses it"
          params={{ id }}
          sort="reads"
          columns={[placeColumn(), ...ACCESSES]}
          tools={<Filter clears={{ id: null, name: null }}>{name}</Filter>}
          empty="Nothing read or wrote it."
          from={sql`
            SELECT function, line, file, function_id, ${SUMMED_ACCESSES}
            FROM variable_accesses WHERE variable_id = :id GROUP BY ${BY_PLACE}`}
        />
      )}
      <Table
        id="segments"
        title="Segments of modules"
        cost="slow"
        sort="reads"
        search={['name']}
        columns={[
          idColumn('id', 'object', 'Object'),
          { ...moduleColumn('name'), layout: 'wide' },
          text('address'),
          'size',
          ...ACCESSES,
        ]}
        from={sql`
          SELECT id, name, hex_address(address) AS address, size, ${ACCESSES.join(', ')}
          FROM objects WHERE kind = 'global'`}
      />
    </>
  );
}

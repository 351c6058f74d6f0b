import { cacheLines } from '../charts/cache_lines';
import { ACCESSES, column, SUMMED_ACCESSES, text, wideText } from '../components/columns';
import { Filter } from '../components/controls';
import { heat } from '../components/figure';
import { BY_PLACE, choosing, placeColumn, siteColumn } from '../components/links';
import { Notice, Notices } from '../components/notices';
import { Frame, Message, Panel } from '../components/panel';
import { Table } from '../components/table';
import { abridge } from '../core/abridge';
import { exact } from '../core/format';
import { firstPages, here, useNumber, useText } from '../core/route';
import { useQuery } from '../core/session';
import { query, sql } from '../core/sql';

const MOST_MEMBERS = 500;

const TYPES = sql`
  SELECT type_id, type, max(byte_offset + size) AS size, sum(iif(field IS NULL, size, 0)) AS padding_bytes,
         count(field) AS fields, sum(reads + writes) AS field_accesses
  FROM fields GROUP BY type_id`;

// The one asked for by id or by name, else the busiest. Of several with one name, a :site picks its own.
const CHOSEN = sql`
  SELECT type_id, type FROM fields WHERE type_id = ifnull(:id, type_id) AND type = ifnull(:name, type)
  GROUP BY type_id
  ORDER BY :site NOTNULL AND type_id IN (SELECT type_id FROM field_accesses WHERE site_id = :site) DESC,
           sum(reads + writes) DESC, type_id
  LIMIT 1`;

const MEMBERS = sql`
  SELECT byte_offset, bit_offset, field, field_type, size, reads, writes, reads + writes AS accesses
  FROM fields WHERE type_id = :id`;

interface Member {
  field: string | null;
  byte_offset: number;
  size: number;
  accesses: number;
}

function Layout({ members, chosen }: { members: Member[]; chosen: string | null }) {
  const most = Math.max(...members.map(({ field, size, accesses }) => (field && size ? accesses : 0)));
  return (
    <div class="layout">
      {cacheLines(members).map(({ offset, pieces }) => (
        <div key={offset} class="cache-line">
          <small>{offset}</small>
          {pieces.map(({ member: { field, size: bytes, accesses }, start, size, lane }, index) => (
            <a
              key={index}
              class={field ? 'heat' : 'padding'}
              href={field ? here({ ...firstPages(), field }) : undefined}
              style={{
                gridArea: `${lane + 1} / ${start + 2} / auto / span ${size}`,
                '--heat': heat(accesses, most),
              }}
              aria-current={field !== null && field === chosen}
              title={`${field ?? 'Padding'}: ${exact(bytes, 'bytes')}, ${exact(accesses, 'count')} accesses`}
            >
              {field}
            </a>
          ))}
        </div>
      ))}
    </div>
  );
}

function Type({ id, name }: { id: number; name: string }) {
  const field = useText('field');
  const member = column({
    key: 'field',
    layout: 'wide',
    cell: (row) =>
      row.field ? (
        <a href={here({ ...firstPages(), field: row.field })}>{row.field}</a>
      ) : (
        <span class="faint">padding</span>
      ),
  });
  return (
    <>
      <Panel<Member>
        title={abridge(name)}
        query={query(`${MEMBERS} ORDER BY byte_offset`, { id }, MOST_MEMBERS)}
        note="A row is a 64-byte cache line, if the object begins on one. The stronger a field’s colour, the more it is accessed; padding is hatched."
      >
        {(members, truncated) => (
          <>
            <Layout members={members} chosen={field} />
            {truncated && <Notice>Only its first {MOST_MEMBERS} members are drawn.</Notice>}
          </>
        )}
      </Panel>
      <Table
        id="fields"
        title="Fields"
        params={{ id }}
        from={MEMBERS}
        sort="accesses"
        chosen={(row) => !!field && row.field === field}
        columns={[member, text('field_type', 'Type'), 'byte_offset', 'size', 'reads', 'writes', 'accesses']}
      />
      <Table
        id="uses"
        title="Who accesses them"
        params={{ id, field }}
        sort="reads"
        tools={field && <Filter clears={{ field: null }}>{field}</Filter>}
        empty="Nothing does."
        columns={[placeColumn(), text('field'), ...ACCESSES]}
        from={sql`
          SELECT function, line, file, function_id, field, ${SUMMED_ACCESSES}
          FROM field_accesses WHERE type_id = :id${field ? ' AND field = :field' : ''}
          GROUP BY ${BY_PLACE}, field`}
      />
      <Table
        id="sites"
        title="Its sites"
        params={{ id, name }}
        sort="allocated_bytes"
        empty="It is not known to be on the heap."
        columns={[siteColumn(), 'allocs', 'allocated_bytes', 'bytes_at_peak', 'live_bytes']}
        from={sql`
          SELECT id AS site_id, function, file, line, allocs, allocated_bytes, bytes_at_peak, live_bytes FROM sites
          WHERE id IN (SELECT site_id FROM field_accesses WHERE type_id = :id)
             OR (type = :name AND id NOT IN (SELECT site_id FROM field_accesses WHERE site_id IS NOT NULL))`}
      />
    </>
  );
}

export function Types() {
  const params = { id: useNumber('id'), name: useText('name'), site: useNumber('site') };
  const { rows } = useQuery<{ type_id: number; type: string }>(query(CHOSEN, params));
  const chosen = rows?.[0];
  const asked = params.name ?? (params.id === null ? null : `Type #${params.id}`);
  const type = choosing(wideText('type'), (row) => ({
    id: row.type_id,
    name: null,
    field: null,
    'fields.page': null,
    'uses.page': null,
    'sites.page': null,
  }));
  return (
    <>
      <Notices kinds={['no_types', 'unknown_type']} />
      <Table
        id="types"
        title="Types"
        size={5}
        from={TYPES}
        sort="field_accesses"
        search={['type']}
        chosen={(row) => row.type_id === chosen?.type_id}
        empty="No variable or site has a struct for its type."
        columns={[type, 'size', { key: 'padding_bytes', label: 'Padding' }, 'fields', 'field_accesses']}
      />
      {chosen && <Type id={chosen.type_id} name={chosen.type} />}
      {asked && rows?.length === 0 && (
        <Frame title={asked}>
          <Message>No fields are known for this type.</Message>
        </Frame>
      )}
    </>
  );
}

import { abridge } from '../core/abridge';
import { isNative } from '../core/recorder';
import { labelled, tag } from './columns';
import type { ColumnSpec } from './columns';
import { Place, SiteLink } from './links';
import { useIsUnscanned } from './notices';
import { Table } from './table';

const ADVICE: ColumnSpec = {
  key: 'message',
  label: 'Evidence and advice',
  layout: 'prose',
  cell: (row) => (
    <>
      {row.function !== null && (row.site_id === null ? <Place row={row} /> : <SiteLink row={row} />)}
      <p>{abridge(String(row.message))}</p>
    </>
  ),
};

// A profile of format 1 has neither `peak_fall_bytes` nor `goal`, which the join then supplies.
const FINDINGS = `SELECT kind, site_id, function, file, line, peak_fall_bytes, bytes, message
FROM findings NATURAL LEFT JOIN (SELECT NULL AS peak_fall_bytes, NULL AS goal)
WHERE :goal = ifnull(goal, iif(kind IN ('leak', 'unwritten', 'unread', 'unread_field', 'padding'), 'footprint', 'churn'))`;

const UNUSED_IS_UNKNOWN = 'Finding unused bytes and growing containers needs a run without --native.';

export function Findings() {
  const unscanned = useIsUnscanned() && 'Leaks are unknown, since there was no scan.';
  return (
    <>
      <Table
        id="footprint"
        title="Findings: footprint"
        cost="scan"
        size={4}
        columns={[
          tag('kind'),
          labelled('peak_fall_bytes', 'Off the peak'),
          labelled('bytes', 'In all'),
          ADVICE,
        ]}
        sort="peak_fall_bytes"
        from={FINDINGS}
        params={{ goal: 'footprint' }}
        empty={
          isNative()
            ? 'None.'
            : unscanned
              ? 'Leaks apart, no memory stands out as wasted.'
              : 'No memory stands out as wasted.'
        }
        note={[unscanned, isNative() && UNUSED_IS_UNKNOWN].filter(Boolean).join(' ')}
      />
      <Table
        id="churn"
        title="Findings: churn"
        cost="scan"
        size={4}
        columns={[tag('kind'), labelled('bytes', 'In all'), ADVICE]}
        sort="bytes"
        from={FINDINGS}
        params={{ goal: 'churn' }}
        empty="No allocating or copying stands out as needless."
      />
    </>
  );
}

import type { Params } from '../backend/backend';
import { baseName } from '../core/format';
import { query, sql } from '../core/sql';
import { Place } from './links';
import { Panel } from './panel';
import type { FrameProps } from './panel';

// A call stack, innermost frame first. `of` is a query for its id.
export function Stack({ of, params, ...frame }: FrameProps & { of: string; params: Params }) {
  const text = sql`
    SELECT depth, function, file, line, module, address AS frame_address, inlined, in_runtime, in_allocator
    FROM frames
    WHERE stack_id = (${of})
    ORDER BY depth`;
  return (
    <Panel {...frame} query={query(text, params)} empty="No stack was recorded.">
      {(rows) => (
        <ol class="stack">
          {rows.map((row) => (
            <li key={row.depth} class={row.in_runtime || row.in_allocator ? 'runtime' : undefined}>
              <Place row={row} />
              {row.inlined ? <span class="tag">inlined</span> : null}
              <span class="module" title={String(row.module ?? '')}>
                {baseName(String(row.module ?? ''))}
              </span>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}

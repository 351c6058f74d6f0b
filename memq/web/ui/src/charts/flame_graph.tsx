import { useMemo, useState } from 'preact/hooks';
import { Figure } from '../components/figure';
import { abridge } from '../core/abridge';
import { format } from '../core/format';
import type { Unit } from '../core/format';
import { go, here, href } from '../core/route';
import { layOut, neighbour, stepsOf } from './flame_tree';
import type { Box, FlameRow } from './flame_tree';

const NARROWEST_LABEL = 0.025; // Of the graph's width.

// The same name has the same shade wherever it is.
const shade = (name: string) =>
  [...name].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 97, 7) / 97;

function Details({ box, unit, selfLabel }: { box: Box; unit: Unit; selfLabel: string }) {
  const { kind, name, row, value } = box;
  return (
    <div class="flame-details">
      {kind === 'function' || kind === 'runtime' ? (
        <a class="name" href={href('function', { name })}>
          {name}
        </a>
      ) : (
        <span class="name">{name}</span>
      )}
      <span>
        Total <Figure value={value} unit={unit} />
      </span>
      {kind !== 'pruned' && (
        <>
          <span>
            Share <Figure value={row.share} unit="share" />
          </span>
          <span>
            {selfLabel} <Figure value={row.self} unit={unit} />
          </span>
        </>
      )}
    </div>
  );
}

function Trail({ path }: { path: string }) {
  if (!path) return null;
  return (
    <div class="flame-trail">
      {[{ name: 'All', path: '' }, ...stepsOf(path).slice(0, -1)].map((above) => (
        <a key={above.path} href={here({ zoom: above.path })} title={above.name}>
          {above.name}
        </a>
      ))}
    </div>
  );
}

interface FlameProps {
  rows: [FlameRow, ...FlameRow[]];
  unit: Unit;
  search: string | null;
  selfLabel: string;
}

export function FlameGraph({ rows, unit, search, selfLabel }: FlameProps) {
  const [root] = rows;
  const boxes = useMemo(() => layOut(rows), [rows]);
  const [pointedKey, point] = useState<string>();
  const pointed = boxes.find(({ key }) => key === pointedKey) ?? boxes[0];
  if (!pointed) return null;

  const move = (event: KeyboardEvent, from: Box) => {
    const to = neighbour(boxes, from, event.key);
    if (!to) return;
    event.preventDefault();
    (event.currentTarget as Element).parentElement?.querySelectorAll('button')[boxes.indexOf(to)]?.focus();
  };
  const percent = (value: number) => `${(100 * value) / root.total}%`;
  return (
    <>
      <Details box={pointed} unit={unit} selfLabel={selfLabel} />
      {search && (
        <p class="flame-matched">
          Paths through “{search}”: <Figure value={root.matched} unit={unit} /> of{' '}
          <Figure value={root.total} unit={unit} />
        </p>
      )}
      <Trail path={root.path} />
      <div class={search ? 'flame searching' : 'flame'} style={{ '--rows': (boxes.at(-1)?.depth ?? 0) + 1 }}>
        {boxes.map((box) => (
          <button
            key={box.key}
            data-kind={box.kind}
            data-value={box.value}
            tabIndex={box === pointed ? 0 : -1}
            class={search && box.name.toLowerCase().includes(search.toLowerCase()) ? 'match' : undefined}
            style={{
              left: percent(box.start),
              width: percent(box.value),
              '--depth': box.depth,
              '--shade': shade(box.name),
            }}
            title={`${box.name}: ${format(box.value, unit)}`}
            onClick={() => go({ zoom: box.row.path })}
            onFocus={() => point(box.key)}
            onMouseMove={() => point(box.key)}
            onKeyDown={(event) => move(event, box)}
          >
            {box.value > NARROWEST_LABEL * root.total && <span>{abridge(box.name)}</span>}
          </button>
        ))}
      </div>
    </>
  );
}

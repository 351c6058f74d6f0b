import { useMemo, useState } from 'preact/hooks';
import { Change } from '../components/change';
import { GONE } from '../components/declarations';
import { Figure } from '../components/figure';
import { abridge } from '../core/abridge';
import { baseName, format } from '../core/format';
import type { Unit } from '../core/format';
import { firstPages, go, here, href } from '../core/route';
import { layOut, neighbour, stepsOf } from './flame_tree';
import type { Box, FlameRow } from './flame_tree';

const NARROWEST_LABEL = 0.025; // Of the graph's width.

// The same name has the same shade wherever it is.
const shade = (name: string) =>
  [...name].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 97, 7) / 97;

const changeOf = ({ before = 0, after = 0 }: FlameRow) => after - before;

// What tells a box from others of its name.
function whichOf({ id, file, line }: Box): string | undefined {
  if (file) return line ? `${baseName(file)}:${line}` : file;
  return id && (id.startsWith(GONE) ? 'in the baseline' : `#${id}`);
}

function Figures({
  box: { kind, row, value },
  unit,
  selfLabel,
}: {
  box: Box;
  unit: Unit;
  selfLabel?: string;
}) {
  const figure = (label: string | undefined, amount: number | undefined, its = unit) => (
    <span>
      {label} <Figure value={amount} unit={its} />
    </span>
  );
  const isDifferential = row.before !== undefined;
  if (kind === 'pruned') return figure(isDifferential ? 'Up and down' : 'Total', value);
  return isDifferential ? (
    <>
      {figure('Before', row.before)}
      {figure('After', row.after)}
      <span>
        Change <Change value={changeOf(row)} unit={unit} />
      </span>
    </>
  ) : (
    <>
      {figure('Total', value)}
      {figure('Share', row.share, 'share')}
      {figure(selfLabel, row.self)}
    </>
  );
}

// Only the box that was clicked has a link, since the pointer crosses others on its way there.
function Name({ box, isRoot }: { box: Box; isRoot: boolean }) {
  const { kind, name, id, file, line } = box;
  const hasPage = (kind === 'function' || kind === 'runtime') && !id?.startsWith(GONE);
  return (
    <span class="place">
      {isRoot && hasPage ? (
        <a class="name" href={href('function', { name, id, file, line })} title={name}>
          {abridge(name)}
        </a>
      ) : (
        <span class="name">{abridge(name)}</span>
      )}
      {whichOf(box) && <span class="source-link">{whichOf(box)}</span>}
    </span>
  );
}

function Trail({ path }: { path: string }) {
  if (!path) return null;
  return (
    <div class="flame-trail">
      {[{ name: 'All', path: '' }, ...stepsOf(path).slice(0, -1)].map((above) => (
        <a key={above.path} href={here({ ...firstPages(), zoom: above.path })} title={above.name}>
          {abridge(above.name)}
        </a>
      ))}
    </div>
  );
}

interface FlameProps {
  rows: [FlameRow, ...FlameRow[]];
  unit: Unit;
  search: string | null;
  selfLabel?: string; // A differential graph needs none.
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
  const trend = ({ kind, row }: Box) =>
    row.before === undefined || kind === 'pruned' ? undefined : changeOf(row) / row.total;
  const describe = (box: Box) =>
    trend(box) === undefined
      ? format(box.value, unit)
      : `from ${format(box.row.before!, unit)} to ${format(box.row.after!, unit)}`;
  return (
    <>
      <div class="flame-details">
        <Name box={pointed} isRoot={pointed === boxes[0]} />
        <Figures box={pointed} unit={unit} selfLabel={selfLabel} />
      </div>
      {search && (
        <p class="flame-matched">
          Paths through “{search}”: <Figure value={root.matched} unit={unit} /> of{' '}
          <Figure value={root.total} unit={unit} />
        </p>
      )}
      <Trail path={root.path} />
      <div
        class={search ? 'flame searching' : 'flame'}
        style={{ '--rows': (boxes.at(-1)?.depth ?? 0) + 1 }}
        onMouseLeave={() => point(undefined)}
      >
        {boxes.map((box) => (
          <button
            key={box.key}
            data-kind={box.kind}
            data-value={box.value}
            data-trend={trend(box) && Math.sign(trend(box)!)}
            tabIndex={box === pointed ? 0 : -1}
            class={search && box.name.toLowerCase().includes(search.toLowerCase()) ? 'match' : undefined}
            style={{
              left: percent(box.start),
              width: percent(box.value),
              '--depth': box.depth,
              '--shade': shade(box.name),
              '--trend': trend(box),
            }}
            title={`${box.name}: ${describe(box)}${whichOf(box) ? ` (${whichOf(box)})` : ''}`}
            onClick={() => go({ ...firstPages(), zoom: box.row.path })}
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

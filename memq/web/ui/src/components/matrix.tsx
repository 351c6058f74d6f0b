import { format } from '../core/format';
import type { Unit } from '../core/format';
import { Figure, heat } from './figure';

export interface Entry {
  x: number;
  y: number;
  value: number;
}

export interface Axis {
  title: string;
  keys: number[];
  label: (key: number) => string;
}

interface MatrixProps {
  entries: Entry[];
  x: Axis;
  y: Axis;
  unit: Unit;
  link?: (entry: Entry) => string;
  chosen?: (entry: Entry) => boolean;
}

export const distinct = (keys: number[]) => [...new Set(keys)].sort((a, b) => a - b);

// A heat map that is also a table.
export function Matrix({ entries, x, y, unit, link, chosen }: MatrixProps) {
  const cells = new Map(entries.map((entry) => [`${entry.x} ${entry.y}`, entry]));
  const most = Math.max(...entries.map(({ value }) => value));

  function cell(entry: Entry | undefined, key: number) {
    if (!entry) return <td key={key} />;
    const figure = <Figure value={entry.value} unit={unit} />;
    const label = `${y.label(entry.y)}, ${x.label(entry.x)}: ${format(entry.value, unit)}`;
    return (
      <td key={key} class="heat" style={{ '--heat': heat(entry.value, most) }} aria-current={chosen?.(entry)}>
        {link ? (
          <a href={link(entry)} aria-label={label}>
            {figure}
          </a>
        ) : (
          figure
        )}
      </td>
    );
  }
  return (
    <div class="scroller">
      <table class="matrix">
        <thead>
          <tr>
            <th rowSpan={2} class="faint">
              {y.title}
            </th>
            <th colSpan={x.keys.length} class="faint">
              {x.title}
            </th>
          </tr>
          <tr>
            {x.keys.map((key) => (
              <th key={key} scope="col">
                {x.label(key)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {y.keys.map((row) => (
            <tr key={row}>
              <th scope="row">{y.label(row)}</th>
              {x.keys.map((key) => cell(cells.get(`${key} ${row}`), key))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

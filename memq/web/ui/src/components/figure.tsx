import { abridge } from '../core/abridge';
import { exact, format } from '../core/format';
import type { Unit } from '../core/format';
import type { Cell } from '../core/sql';

// A value in short, with the exact one on hover. NULL is never a zero.
export function Figure({ value, unit }: { value: Cell | undefined; unit: Unit }) {
  if (value === null || value === undefined)
    return (
      <span class="faint" title="Unknown, or does not apply">
        –
      </span>
    );
  if (typeof value === 'string') return <span title={value}>{abridge(value)}</span>;
  return (
    <span class={value ? 'figure' : 'figure faint'} data-value={String(value)} title={exact(value, unit)}>
      {format(value, unit)}
    </span>
  );
}

// A bar behind a table's cell.
export const barStyle = (part: number, whole: number) => ({
  '--bar': `${whole > 0 ? (100 * part) / whole : 0}%`,
});

// From 0 to 1, on a scale that keeps small values visible.
export const heat = (value: number, most: number) => (most > 0 ? Math.sqrt(value / most) : 0);

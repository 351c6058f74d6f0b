import { exact, format } from '../core/format';
import type { Unit } from '../core/format';
import type { Cell } from '../core/sql';
import { Figure } from './figure';

// A difference, with its sign.
export function Change({ value, unit }: { value: Cell | undefined; unit: Unit }) {
  if (!value || typeof value === 'string') return <Figure value={value} unit={unit} />;
  const [sign, size] = value > 0 ? ['+', value] : ['−', -value];
  const short = format(size, unit);
  return (
    <span
      class={value > 0 ? 'figure grew' : 'figure shrank'}
      data-value={String(value)}
      title={sign + exact(size, unit)}
    >
      {short.startsWith('<') ? short : sign + short}
    </span>
  );
}

// How figures and column names read. The short forms round; exact() does not.
import { isNative } from './recorder';

export type Unit = 'bytes' | 'count' | 'time' | 'share' | 'real' | 'plain';

const SIZES = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const COUNTS = ['', 'k', 'M', 'G', 'T', 'P', 'E'];
const TIMES = ['ns', 'µs', 'ms', 's'];
const grouped = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

function scaled(value: number, base: number, units: string[], decimals = 1): string {
  let unit = 0;
  // The limit is where rounding would print the base itself.
  for (; Math.abs(value) >= base - 0.05 && unit + 1 < units.length; unit++) value /= base;
  return `${value.toFixed(unit ? decimals : 0)} ${units[unit]}`.trimEnd();
}

export function format(value: number | bigint, unit: Unit): string {
  const number = Number(value);
  if (unit === 'plain') return String(value);
  if (unit === 'bytes') return scaled(number, 1024, SIZES);
  if (unit === 'time') return scaled(number, 1000, TIMES);
  if (unit === 'share') return number > 0 && number < 0.0005 ? '<0.1%' : `${(100 * number).toFixed(1)}%`;
  if (Math.abs(number) >= 1e6) return scaled(number, 1000, COUNTS);
  return grouped.format(unit === 'count' ? Math.round(number) : number);
}

export function exact(value: number | bigint, unit: Unit): string {
  if (unit === 'plain') return String(value);
  if (unit === 'share') return `${(100 * Number(value)).toPrecision(4)}%`;
  if (unit === 'time') return `${grouped.format(value)} ns`;
  return grouped.format(value) + (unit !== 'bytes' ? '' : value === 1 ? ' byte' : ' bytes');
}

// For an axis, where 4.0 KiB would be noise and 1.25 MiB must not be rounded.
export function brief(value: number, unit: Unit): string {
  const text =
    unit === 'bytes'
      ? scaled(value, 1024, SIZES, 2)
      : scaled(value, 1000, unit === 'time' ? TIMES : COUNTS, 2);
  return text.replace(/\.00 |(\.\d)0 /, '$1 ');
}

export const timeUnit = (): Unit => (isNative() ? 'time' : 'count');

export const describeTime = (at: number) => format(at, timeUnit()) + (isNative() ? '' : ' instructions');

export function unitOf(column: string): Unit {
  if (/(^|_)(at|lifetime|duration)$/.test(column)) return timeUnit();
  if (/(^|_)(bytes|size)$|^bytes_/.test(column)) return 'bytes';
  if (/(^|_)(share|ratio)$/.test(column)) return 'share';
  if (/(^|_)(id|pid|line|offset|code)$/.test(column)) return 'plain';
  return /^(recycling|trips|seconds)$/.test(column) ? 'real' : 'count';
}

const LABELS = new Map(
  Object.entries({
    allocated_bytes: 'Allocated',
    allocs: 'Allocations',
    byte_offset: 'Offset',
    bytes_at_peak: 'At heap peak',
    live_bytes: 'Live',
    mapped_bytes: 'Mapped',
    max_size: 'Largest',
    min_size: 'Smallest',
    partly_defined_bytes: 'Partly defined',
    peak_bytes: 'Peak',
    peak_stack_bytes: 'Deepest stack',
    peak_resident_bytes: 'Peak resident',
    pinned_bytes: 'Free bytes pinned',
    read_bytes: 'Bytes read',
    realloc_copied_bytes: 'Copied by realloc',
    resident_bytes: 'Resident',
    retained_bytes: 'Keeps alive',
    temporary_allocs: 'Temporary',
    total_instructions: 'With callees',
    undefined_bytes: 'Undefined',
    unread_bytes: 'Written, unread',
    untouched_bytes: 'Untouched',
    unwritten_bytes: 'Never written',
    working_set_bytes: 'Working set',
    written_bytes: 'Bytes written',
  }),
);

export function labelOf(column: string): string {
  const words = column.replaceAll('_', ' ').replace(/^(d1|i1|ll|.)/, (start) => start.toUpperCase());
  return LABELS.get(column) ?? words;
}

export const baseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

// The text of SQL's place() as a name, which may be cut off, and a file and line, which may not.
export function splitPlace(place: string): [string, string | undefined] {
  const [, name = place, source] = /^(.*) \(([^()]*:\d+)\)$/s.exec(place) ?? [];
  return [name, source];
}

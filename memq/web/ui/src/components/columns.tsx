// A column of a table, or a fact of a list. A name alone gives the usual label and unit.
import type { ComponentChildren } from 'preact';
import { labelOf, unitOf } from '../core/format';
import type { Unit } from '../core/format';
import { isMeasured } from '../core/recorder';
import { sumOf } from '../core/sql';
import type { Row } from '../core/sql';
import { Figure } from './figure';

export interface Column {
  key: string;
  label: string;
  unit: Unit;
  // Without one, it holds figures. `wide` takes the room that is left, and `prose` wraps.
  layout?: 'text' | 'wide' | 'prose';
  cell: (row: Row) => ComponentChildren;
}

export type ColumnSpec = string | (Partial<Column> & { key: string });

export function column(spec: ColumnSpec): Column {
  const given = typeof spec === 'string' ? { key: spec } : spec;
  const { key, label = labelOf(key), unit = unitOf(key) } = given;
  return { cell: (row) => <Figure value={row[key]} unit={unit} />, ...given, label, unit };
}

// Without those that this recorder leaves empty.
export const measuredColumns = (specs: ColumnSpec[]) =>
  specs.map(column).filter(({ key }) => isMeasured(key));

export const text = (key: string, label?: string): Column => column({ key, label, layout: 'text' });
export const wideText = (key: string, label?: string): Column => column({ key, label, layout: 'wide' });
export const labelled = (key: string, label: string, unit?: Unit): Column => column({ key, label, unit });

export function tag(key: string, label?: string): Column {
  const cell = (row: Row) => {
    const value = row[key] ?? 'unknown';
    return (
      <span class="tag" data-tag={String(value)}>
        {String(value).replaceAll('_', ' ')}
      </span>
    );
  };
  return { ...text(key, label), cell };
}

export const ACCESSES = ['reads', 'writes', 'read_bytes', 'written_bytes'];
export const SUMMED_ACCESSES = ACCESSES.map(sumOf).join(', ');

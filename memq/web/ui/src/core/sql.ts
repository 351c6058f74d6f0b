// SQL text, and rows as objects. Values from a profile or the URL are bound as parameters, never pasted.
import type { Params, Query, Rows, Value } from '../backend/backend';

export type Cell = null | number | bigint | string;
export type Row = Record<string, Cell>;

// Takes away the source's indentation, so that a query reads well in the console.
export function sql(parts: TemplateStringsArray, ...fragments: (string | number)[]): string {
  const margin = /^\n */.exec(parts[0] ?? '')?.[0] ?? '\n';
  let text = '';
  parts.forEach((part, index) => {
    text += part.replaceAll(margin, '\n');
    const indent = /^ */.exec(text.slice(text.lastIndexOf('\n') + 1))?.[0] ?? '';
    text += String(fragments[index] ?? '').replaceAll('\n', `\n${indent}`);
  });
  return text.trim();
}

export function parameterNames(text: string): string[] {
  const tokens = text.matchAll(/'[^']*'|"[^"]*"|--.*|\/\*[^]*?\*\/|[:@$]([A-Za-z_]\w*)/g);
  return [...new Set([...tokens].flatMap(([, name]) => name ?? []))];
}

// Binds exactly the parameters that the text uses; a missing one is NULL.
export function query(text: string, values: Params = {}, maxRows?: number): Query {
  const given = new Map(Object.entries(values));
  const params = Object.fromEntries(parameterNames(text).map((name) => [name, given.get(name) ?? null]));
  return { sql: text, params, max_rows: maxRows };
}

export function toCell(value: Value): Cell {
  if (value === null || typeof value !== 'object') return value;
  return 'int' in value ? BigInt(value.int) : `x'${value.blob}'`;
}

export function toRows({ columns, rows }: Rows): Row[] {
  return rows.map((row) =>
    Object.fromEntries(columns.map((name, index) => [name, toCell(row[index] ?? null)])),
  );
}

// What a user typed for a parameter: nothing is NULL, and quotes make text of a number.
export function parseValue(text: string): Value {
  if (text === '') return null;
  if (/^(-?\d+|0x[\da-f]+)$/i.test(text))
    return Number.isSafeInteger(Number(text)) ? Number(text) : { int: BigInt(text).toString() };
  if (/^-?\d*\.\d+$/.test(text)) return Number(text);
  return /^'(.*)'$/s.exec(text)?.[1] ?? text;
}

export function valueText(value: Value): string {
  if (typeof value === 'string') return parseValue(value) === value ? value : `'${value}'`;
  return String(toCell(value) ?? '');
}

// The rows (low, high) of 0, 1, 2-3, 4-7 and so on, for a WITH RECURSIVE.
export const POWERS = sql`
  powers(low, high) AS (
    SELECT 0, 0 UNION ALL SELECT high + 1, 2 * high + 1 FROM powers WHERE high < 1 << 50
  )`;

export const sumOf = (column: string) => `sum(${column}) AS ${column}`;

export const shareOf = (part: string, total: string) => `1.0 * ${part} / (SELECT ${total} FROM process)`;

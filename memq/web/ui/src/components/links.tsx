// The ways from one view to another, and the columns that hold them.
import { abridge } from '../core/abridge';
import { baseName, splitPlace } from '../core/format';
import { here, href } from '../core/route';
import type { State } from '../core/route';
import type { Cell, Row } from '../core/sql';
import { column, text } from './columns';
import type { Column } from './columns';
import { Figure } from './figure';

type Maybe = Cell | undefined;

export function SourceLink({ file, line }: { file: Maybe; line?: Maybe }) {
  if (typeof file !== 'string') return null;
  return (
    <a class="source-link" href={href('source', { file, line })} title={file}>
      {baseName(file)}
      {line ? `:${line}` : ''}
    </a>
  );
}

// A machine function is known by its id, and any function by one of its lines or addresses.
export function FunctionLink({ name, id, file, line, address }: Record<string, Maybe>) {
  if (typeof name !== 'string') return <Figure value={null} unit="plain" />;
  return (
    <a class="name" href={href('function', { name, id, file, line, address })} title={name}>
      {abridge(name)}
    </a>
  );
}

// `prefix` picks among a row's several places, as in source_function.
export function Place({ row, prefix = '' }: { row: Row; prefix?: string }) {
  const [file, line] = [row[`${prefix}file`], row[`${prefix}line`]];
  const which = file || prefix ? { file, line } : { id: row.function_id, address: row.frame_address };
  return (
    <span class="place">
      <FunctionLink name={row[`${prefix}function`]} {...which} />
      <SourceLink file={file} line={line} />
    </span>
  );
}

// Memory that has no site, such as the stack, is named by its kind.
export function SiteLink({ row }: { row: Row }) {
  if (row.site_id === null) return <span class="tag">{row.object_kind ?? row.kind}</span>;
  return (
    <span class="place">
      <a class="name" href={href('site', { id: row.site_id })} title={`Site ${row.site_id}: ${row.function}`}>
        <span class="id">#{row.site_id}</span> {abridge(String(row.function ?? ''))}
      </a>
      <SourceLink file={row.file} line={row.line} />
    </span>
  );
}

// A site by the text of SQL's place().
export function SitePlace({ site, place }: { site: number; place: string }) {
  const [name, source] = splitPlace(place);
  return (
    <span class="place">
      <a class="name" href={href('site', { id: site })} title={place}>
        {abridge(name)}
      </a>
      {source && <span class="source-link">{source}</span>}
    </span>
  );
}

const wide = (key: string, label: string, cell: Column['cell']) =>
  column({ key, label, layout: 'wide', cell });

export const placeColumn = (label = 'Place', prefix = '') =>
  wide(`${prefix}function`, label, (row) => <Place row={row} prefix={prefix} />);

export const siteColumn = (label = 'Site') => wide('function', label, (row) => <SiteLink row={row} />);

// With '' for `id`, the row's file and line tell which function it is.
export const functionColumn = (key: string, id: string, label = 'Function') =>
  wide(key, label, (row) => (
    <FunctionLink name={row[key]} {...(id ? { id: row[id] } : { file: row.file, line: row.line })} />
  ));

export function idColumn(key: string, view: string, label: string): Column {
  const cell = (row: Row) =>
    row[key] === null ? (
      <Figure value={null} unit="plain" />
    ) : (
      <a href={href(view, { id: row[key] })}>#{row[key]}</a>
    );
  return { ...text(key, label), cell };
}

export function moduleColumn(key = 'module'): Column {
  const cell = ({ [key]: path }: Row) =>
    typeof path === 'string' ? (
      <span class="faint" title={path}>
        {baseName(path)}
      </span>
    ) : null;
  return { ...text(key, 'Module'), cell };
}

// Makes a column's cells choose their row, for another panel of the view to show.
export function choosing(base: Column, state: (row: Row) => State): Column {
  return {
    ...base,
    cell: (row) => (
      <a class="name" href={here(state(row))}>
        {base.cell(row)}
      </a>
    ),
  };
}

// What siteColumn needs, for rows with a site_id.
export const withSite = (rows: string) =>
  `SELECT r.*, s.function, s.file, s.line\nFROM (\n  ${rows.replaceAll('\n', '\n  ')}\n) r LEFT JOIN sites s ON s.id = r.site_id`;

// For rows with a function_id. Without debug info, only that keeps functions of one name apart.
export const BY_PLACE = 'function, file, line, iif(file IS NULL, function_id, NULL)';

export const PLACE_SEARCH = ['function', "file || ':' || line"];

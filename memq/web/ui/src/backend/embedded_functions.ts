// The functions of memq/common/sql_functions.c, which a test holds these to.
import type { Database, Sqlite3Static, WasmPointer } from '@sqlite.org/sqlite-wasm';
import { abridge } from '../core/abridge';

const POINTER_BYTES = 4;
const NEEDS_PROGRAM =
  'variables and memory can be read only in a running program, since a profile holds none of its data';
const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

// As SQLite's printf does it, halves round away from zero and a negative zero keeps its sign.
function fixed(value: number, digits: number): string {
  const scale = 10 ** digits;
  const rounded = Math.round(Number((Math.abs(value) * scale).toPrecision(15))) / scale;
  return (value < 0 ? '-' : '') + rounded.toFixed(digits);
}

function humanSize(bytes: number): string {
  let unit = 0;
  // The limits are where rounding would print 1024.
  for (; Math.abs(bytes) >= (unit ? 1023.95 : 1023.5) && unit + 1 < UNITS.length; unit++) bytes /= 1024;
  return `${fixed(bytes, unit ? 1 : 0)} ${UNITS[unit]}`;
}

const fileName = (path: string) => path.slice(path.lastIndexOf('/') + 1) || path;

function place(name: string | null, file: string | null, line: string | null): string | null {
  if (name === null) return null;
  if (file === null) return abridge(name);
  return `${abridge(name)} (${fileName(file)}${line === null ? '' : `:${line}`})`;
}

export function addFunctions({ capi, wasm }: Sqlite3Static, db: Database) {
  const numeric: number[] = [capi.SQLITE_INTEGER, capi.SQLITE_FLOAT];
  const isNumber = (value: WasmPointer) => numeric.includes(capi.sqlite3_value_numeric_type(value));
  const { sqlite3_value_double: real, sqlite3_value_int64: integer } = capi;
  const text = (value: WasmPointer) =>
    capi.sqlite3_value_type(value) === capi.SQLITE_NULL ? null : capi.sqlite3_value_text(value);

  const functions: Record<string, (...values: WasmPointer[]) => string | null> = {
    hex_address: (address) =>
      isNumber(address) ? `0x${BigInt.asUintN(64, integer(address)).toString(16)}` : null,
    human_size: (bytes) => (isNumber(bytes) ? humanSize(real(bytes)) : null),
    percent: (part, whole) =>
      isNumber(part) && isNumber(whole) && real(whole)
        ? `${fixed((100 * real(part)) / real(whole), 1)}%`
        : null,
    place: (name, file, line) => place(text(name), text(file), text(line)),
    short_path(value) {
      const path = text(value);
      return path && fileName(path);
    },
  };

  const refuse = wasm.installFunction('v(pip)', (context: WasmPointer) =>
    capi.sqlite3_result_error(context, NEEDS_PROGRAM, -1),
  );
  for (const [name, count] of Object.entries({ bytes_at: 2, string_at: 1, value_of: 1 }))
    db.checkRc(capi.sqlite3_create_function(db, name, count, capi.SQLITE_UTF8, 0, refuse, 0, 0));

  // Arguments are taken as pointers, since only SQLite can say which texts are numbers.
  for (const [name, call] of Object.entries(functions)) {
    const pointer = wasm.installFunction(
      'v(pip)',
      (context: WasmPointer, count: number, array: WasmPointer) => {
        const values = Array.from({ length: count }, (_, i) => wasm.peekPtr(array + i * POINTER_BYTES));
        capi.sqlite3_result_js(context, call(...values));
      },
    );
    const flags = capi.SQLITE_UTF8 | capi.SQLITE_DETERMINISTIC | capi.SQLITE_INNOCUOUS;
    db.checkRc(
      capi.sqlite3_create_function(db, name, call.length, flags as typeof capi.SQLITE_UTF8, 0, pointer, 0, 0),
    );
  }
}

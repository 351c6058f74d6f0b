// A profile in SQLite's WebAssembly build, answering as `memq web` does (memq/web/queries.c).
import type { Database, PreparedStatement, Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import { toCell } from '../core/sql';
import type { Failure, Query, Result, Value } from './backend';
import type { Reply } from './embedded_engine';
import { addFunctions } from './embedded_functions';

const DEFAULT_ROWS = 100_000;

const toHex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

function toValue(value: unknown): Value {
  if (typeof value === 'bigint') return { int: String(value) };
  if (value instanceof Uint8Array) return { blob: toHex(value) };
  if (typeof value === 'number' && !isFinite(value)) return value > 0 ? 'Inf' : '-Inf';
  return value as Value;
}

function fromValue(value: Value) {
  if (value === null || typeof value !== 'object') return value;
  return 'int' in value ? BigInt(value.int) : fromHex(value.blob);
}

// Quotes tell empty text from NULL, and the apostrophe keeps a spreadsheet from running a formula.
function csvText(text: string): string {
  const resemblesFormula = /^[ \n']*[=+\-@\t\r]/.test(text) && !/^[-+][\d.]+%*$/.test(text);
  const safe = resemblesFormula ? `'${text}` : text;
  return /^$|[,;"]|[^ -\uffff]/.test(text) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

const csvCell = (value: Value) => (typeof value === 'string' ? csvText(value) : String(toCell(value) ?? ''));

export class Profile {
  private readonly db: Database;
  private isGuarded = false;
  private hasBaseline = false;

  constructor(
    private readonly sqlite: Sqlite3Static,
    bytes: Uint8Array,
  ) {
    const { capi } = sqlite;
    this.db = new sqlite.oo1.DB();
    this.load('main', bytes);
    this.db.exec('PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY');
    addFunctions(sqlite, this.db);
    const refused: number[] = [capi.SQLITE_ATTACH, capi.SQLITE_SAVEPOINT, capi.SQLITE_TRANSACTION];
    const authorize = (_: unknown, action: number) =>
      this.isGuarded && refused.includes(action) ? capi.SQLITE_DENY : capi.SQLITE_OK;
    capi.sqlite3_set_authorizer(this.db, authorize, 0);
  }

  private load(schema: string, bytes: Uint8Array) {
    const { capi, wasm } = this.sqlite;
    const flags = capi.SQLITE_DESERIALIZE_READONLY | capi.SQLITE_DESERIALIZE_FREEONCLOSE;
    const copy = wasm.allocFromTypedArray(bytes);
    this.db.checkRc(capi.sqlite3_deserialize(this.db, schema, copy, bytes.length, bytes.length, flags));
  }

  // `matches` has the rows of site_matches, in JSON.
  attachBaseline(bytes: Uint8Array, matches: string) {
    this.db.exec("ATTACH ':memory:' AS baseline");
    this.load('baseline', bytes);
    this.hasBaseline = true;
    this.db.exec({
      sql: `CREATE TEMP TABLE site_matches AS
            SELECT value ->> 0 AS is_baseline, value ->> 1 AS site_id, value ->> 2 AS key FROM json_each(?)`,
      bind: [matches],
    });
    // SQLite would take a table that the profile lacks from the baseline. A view keeps the name on the profile.
    const pins = this.db.selectValues(`
      SELECT printf('CREATE TEMP VIEW IF NOT EXISTS "%w" AS SELECT * FROM main."%w"', name, name)
      FROM baseline.sqlite_schema
      WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND name NOT IN (SELECT name FROM main.sqlite_schema)`);
    for (const pin of pins) this.db.exec(pin as string);
  }

  // Temporary tables last for one call.
  query(queries: Query[]): Result[] {
    this.db.exec('BEGIN');
    this.isGuarded = true;
    const results = queries.map((query) => {
      try {
        return this.run(query);
      } catch (error) {
        return { error: this.explain(error) };
      }
    });
    this.isGuarded = false;
    if (!this.sqlite.capi.sqlite3_get_autocommit(this.db)) this.db.exec('ROLLBACK');
    return results;
  }

  csv(query: Query): Reply {
    const result = this.query([{ ...query, max_rows: Infinity }])[0]!;
    if ('error' in result) return result;
    const rows = result.columns.length ? [result.columns, ...result.rows] : [];
    // Readers pass over an empty line.
    const lines = rows.map((row) => `${row.map(csvCell).join(',') || '""'}\r\n`);
    return { answer: new Blob([lines.join('')], { type: 'text/csv' }) };
  }

  // A semicolon ends a statement where SQLite says so, and not in a string or comment.
  private *statements(sql: string): Generator<string> {
    let statement = '';
    for (const piece of sql.split(/(?<=;)/)) {
      statement += piece;
      if (!this.sqlite.capi.sqlite3_complete(statement)) continue;
      yield statement;
      statement = '';
    }
    yield statement;
  }

  private run({ sql, params = {}, max_rows = DEFAULT_ROWS }: Query): Result {
    let result: Result = { columns: [], rows: [], truncated: false };
    for (const text of this.statements(sql)) {
      if (!text.replace(/--.*|\/\*[^]*?(\*\/|$)|[\s;]/g, '')) continue;
      const statement = this.db.prepare(text);
      try {
        this.bind(statement, params);
        result = this.read(statement, max_rows);
      } finally {
        statement.finalize();
      }
    }
    return result;
  }

  private bind(statement: PreparedStatement, params: Record<string, Value>) {
    for (let position = 1; position <= statement.parameterCount; position++) {
      const name = this.sqlite.capi.sqlite3_bind_parameter_name(statement, position)?.slice(1) ?? '';
      if (Object.hasOwn(params, name)) statement.bind(position, fromValue(params[name]!));
    }
  }

  private read(statement: PreparedStatement, maxRows: number): Result {
    const columns = statement.columnCount ? statement.getColumnNames() : [];
    const rows: Value[][] = [];
    while (statement.step()) {
      if (rows.length === maxRows) return { columns, rows, truncated: true };
      rows.push(columns.map((_, position) => toValue(statement.get(position))));
    }
    return { columns, rows, truncated: false };
  }

  private messageOf(error: Error) {
    // The library puts the code's name and number before SQLite's own message.
    return error.message.replace(/^.*?result code \d+: /, '');
  }

  // Compiles a statement with one known mistake, to learn whether a message is SQLite's for that mistake.
  private failsWith(probe: string, message: string) {
    try {
      this.db.prepare(probe).finalize();
      return false;
    } catch (error) {
      return error instanceof this.sqlite.SQLite3Error && this.messageOf(error) === message;
    }
  }

  private explain(error: unknown): Failure {
    const { capi, SQLite3Error } = this.sqlite;
    if (!(error instanceof SQLite3Error)) return { kind: 'failed', message: String(error) };
    if (error.resultCode === capi.SQLITE_AUTH)
      return { kind: 'denied', message: 'transactions, ATTACH and VACUUM are not allowed here' };
    const denied: Failure = {
      kind: 'denied',
      message: 'the data is read-only; temporary tables can be changed',
    };
    if (error.resultCode === capi.SQLITE_READONLY) return denied;

    const message = this.messageOf(error);
    for (const [, schema, table] of message.matchAll(/(?:(main|baseline)\.)?(\w+)/g)) {
      const name = schema ? `${schema}."${table}"` : `"${table}"`;
      if (!this.failsWith(`DELETE FROM ${name}`, message)) continue;
      if (!this.failsWith(`SELECT 1 FROM ${name}`, message)) return denied;

      // A profile has no table for an analysis that was off; its catalog says why.
      const sql = `SELECT unavailable FROM ${schema ?? 'main'}._tables WHERE name = ? COLLATE NOCASE`;
      const reason = (schema !== 'baseline' || this.hasBaseline) && this.db.selectValue(sql, [table!]);
      if (typeof reason === 'string' && reason) return { kind: 'unavailable', message: reason };
    }
    return { kind: 'sql', message };
  }
}

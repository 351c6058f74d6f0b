import assert from 'node:assert/strict';
import { test } from 'node:test';
import loadSqlite from '@sqlite.org/sqlite-wasm';
import { Profile } from '../../src/backend/embedded_profile';

test('a report tells a write and an unavailable table from a mistake', async () => {
  const sqlite = await loadSqlite();
  const db = new sqlite.oo1.DB();
  db.exec(`CREATE TABLE _tables(name, unavailable); INSERT INTO _tables VALUES ('loops', 'needs loops');
           CREATE VIEW names AS SELECT name FROM _tables; CREATE VIEW nests AS SELECT * FROM loops`);
  const profile = new Profile(sqlite, sqlite.capi.sqlite3_js_db_export(db));
  const kinds = {
    'SELECT * FROM loops': 'unavailable',
    'SELECT * FROM nests': 'unavailable',
    'SELECT loops FROM names': 'sql',
    'SELECT * FROM lopos': 'sql',
    'SELECT FROM names': 'sql',
    'DELETE FROM _tables': 'denied',
    'UPDATE names SET name = 1': 'denied',
  };
  for (const [sql, kind] of Object.entries(kinds)) {
    const [result] = profile.query([{ sql }]);
    assert.equal(result && 'error' in result && result.error.kind, kind, sql);
  }
});

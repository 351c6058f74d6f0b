// Functions of one name are told apart by where they are declared: a line belongs to the last one before it.
import { sql } from '../core/sql';
import { useHasTable } from './late_tables';

// A query for (name, file, line, end_line); undefined while it is not yet known.
export function useDeclarations(): string | undefined {
  const hasInlined = useHasTable('_inlined_functions');
  if (hasInlined === undefined) return undefined;
  return sql`
    SELECT *, lead(line, 1, 1 << 32) OVER (PARTITION BY name, file ORDER BY line) AS end_line
    FROM (SELECT DISTINCT name, file, line FROM functions${hasInlined ? ' UNION SELECT name, file, line FROM _inlined_functions' : ''})`;
}

// Functions of one name are told apart by where they are declared: a line belongs to the last one before it.
import { useSession } from '../core/session';
import { sql } from '../core/sql';

// A query for (name, file, line, end_line).
export function useDeclarations(): string {
  const hasInlined = useSession().tables.has('_inlined_functions');
  return sql`
    SELECT *, lead(line, 1, 1 << 32) OVER (PARTITION BY name, file ORDER BY line) AS end_line
    FROM (SELECT DISTINCT name, file, line FROM functions${hasInlined ? ' UNION SELECT name, file, line FROM _inlined_functions' : ''})`;
}

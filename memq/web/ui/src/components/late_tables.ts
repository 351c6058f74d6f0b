import { useQuery } from '../core/session';
import { query } from '../core/sql';

// Whether the target has a table that the profiles of an earlier release lack; undefined until that is known.
export function useHasTable(name: string): boolean | undefined {
  const { loading, error } = useQuery(query(`SELECT 1 FROM ${name} LIMIT 0`));
  return loading ? undefined : !error;
}

import type { ComponentChildren } from 'preact';
import { useQuery } from '../core/session';

// Notices and docs put names between backticks.
export function Prose({ text }: { text: string }) {
  return <>{text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export const Notice = ({ children }: { children: ComponentChildren }) => (
  <ul class="notices">
    <li>{children}</li>
  </ul>
);

// What limits the profile: all notices, or those of some kinds.
export function useNotices(kinds?: string[]) {
  const { rows = [] } = useQuery<{ kind: string; message: string }>({
    sql: 'SELECT kind, message FROM notices',
  });
  return rows.filter(({ kind }) => kinds?.includes(kind) ?? true);
}

// Whether leaks are unknown, as after kill -9 or exec. An empty list of them then proves nothing.
export const useIsUnscanned = () => useNotices(['leaks_unknown']).length > 0;

export function Notices({ kinds }: { kinds?: string[] }) {
  const notices = useNotices(kinds);
  if (!notices.length) return null;
  return (
    <ul class="notices" aria-label="Notices">
      {notices.map(({ message }) => (
        <li key={message}>
          <Prose text={message} />
        </li>
      ))}
    </ul>
  );
}

import { baseName } from '../core/format';
import { href } from '../core/route';
import { useSession } from '../core/session';

export function BaselineName() {
  const { baseline } = useSession().status;
  if (!baseline) return null;
  const isFile = 'path' in baseline;
  const name = isFile
    ? baseName(baseline.path)
    : `mark at ${new Date(1000 * baseline.marked_at).toLocaleTimeString()}`;
  return (
    <a class="baseline-name" href={href('compare')} title={isFile ? baseline.path : undefined}>
      Baseline: {name}
    </a>
  );
}

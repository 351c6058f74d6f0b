import { useEffect, useState } from 'preact/hooks';
import type { Failure, Query } from '../../backend/backend';
import { failureOf } from '../../core/scheduler';
import { useSession } from '../../core/session';

function save(blob: Blob) {
  const url = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href: url, download: 'memq.csv' }).click();
  URL.revokeObjectURL(url);
}

// How many rows are to come cannot be known, so the progress is in seconds. Leaving the page cancels it too.
export function Download({ asked, onFailure }: { asked: Query; onFailure: (error: Failure) => void }) {
  const { backend } = useSession();
  const [abort, setAbort] = useState<AbortController>();
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    if (!abort) return;
    const timer = setInterval(() => setSeconds((past) => past + 1), 1000);
    return () => (clearInterval(timer), abort.abort());
  }, [abort]);

  function start() {
    const started = new AbortController();
    setAbort(started);
    setSeconds(0);
    void backend
      .csv(asked, started.signal)
      .then(save, (error) => started.signal.aborted || onFailure(failureOf(error)))
      .then(() => setAbort((current) => (current === started ? undefined : current)));
  }
  if (!abort) return <button onClick={start}>Download CSV</button>;
  return (
    <>
      <progress aria-label="Preparing the CSV" />
      <span class="faint">Preparing the CSV, {seconds} s</span>
      <button onClick={() => abort.abort()}>Cancel</button>
    </>
  );
}

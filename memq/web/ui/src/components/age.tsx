import { useEffect, useState } from 'preact/hooks';

// How old some figures are, lest they pass for the present. `since` gives a time of performance.now().
export function Age({ since, least = 0 }: { since: () => number; least?: number }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.round((performance.now() - since()) / 1000);
  return <span class="faint age">{seconds >= least && `As of ${seconds} s ago`}</span>;
}

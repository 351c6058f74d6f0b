import { href } from '../core/route';
import { useSession } from '../core/session';
import { query } from '../core/sql';
import { Figure } from './figure';
import { SitePlace } from './links';
import { Notices, useIsUnscanned, useNotices } from './notices';
import { Panel } from './panel';

const MOST_STEPS = 30;

interface Step {
  object: number;
  site: number;
  place: string;
  size: number;
  objects: number;
  root: string | null;
}

// The chain of pointers that leads to a live heap block.
export function Holders({ object, half }: { object: number; half?: boolean }) {
  const script = useSession().scripts.find(({ name }) => name === 'holders')?.sql ?? '';
  const unscanned = useIsUnscanned();
  const trimmed = useNotices(['leaks_capped']).length > 0;
  return (
    <Panel<Step>
      title="What holds it"
      half={half}
      cost="scan"
      query={query(script, { object }, MOST_STEPS)}
      empty={trimmed ? 'This report has no path for it.' : 'It is not a live heap block.'}
      note={trimmed && <Notices kinds={['leaks_capped']} />}
    >
      {(steps, truncated) => (
        <ol class="chain">
          {steps.map((step) => (
            <li key={step.object}>
              <a href={href('object', { id: step.object })}>#{step.object}</a>
              <Figure value={step.size} unit="bytes" />
              <SitePlace site={step.site} place={step.place} />
              {step.objects > 1 && (
                <span class="tag">
                  a chain of {trimmed && step === steps.at(-1) && 'at least '}
                  <Figure value={step.objects} unit="count" />
                </span>
              )}
            </li>
          ))}
          {truncated && <li class="faint">More blocks, which the query lists</li>}
          <li class="root">
            {steps[0].root ?? (unscanned ? 'Unknown, since there was no scan' : 'None was found')}
          </li>
        </ol>
      )}
    </Panel>
  );
}

import { href } from '../core/route';
import { useSession } from '../core/session';
import { query } from '../core/sql';
import { Figure } from './figure';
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
  return (
    <Panel<Step>
      title="What holds it"
      half={half}
      cost="scan"
      query={query(script, { object }, MOST_STEPS)}
      empty="It is no longer a live heap block."
    >
      {(steps, truncated) => (
        <ol class="chain">
          {steps.map((step) => (
            <li key={step.object}>
              <a href={href('object', { id: step.object })}>#{step.object}</a>
              <Figure value={step.size} unit="bytes" />
              <a class="name" href={href('site', { id: step.site })} title={step.place}>
                {step.place}
              </a>
              {step.objects > 1 && (
                <span class="tag">
                  a chain of <Figure value={step.objects} unit="count" />
                </span>
              )}
            </li>
          ))}
          {truncated && <li class="faint">More blocks, which the query lists</li>}
          <li class="root">{steps[0].root ?? 'None was found'}</li>
        </ol>
      )}
    </Panel>
  );
}

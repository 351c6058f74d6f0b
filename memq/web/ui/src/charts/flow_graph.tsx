// Producers and consumers, laid out by dagre. An arrow's width follows its bytes.
import { Graph, layout } from '@dagrejs/dagre';
import type { EdgeLabel, GraphLabel, NodeLabel, Point } from '@dagrejs/dagre';
import { useMemo } from 'preact/hooks';
import { heat } from '../components/figure';
import { abridge } from '../core/abridge';
import { exact, format } from '../core/format';
import { firstPages, here } from '../core/route';

export interface Flow {
  producer_id: number;
  producer: string;
  consumer_id: number;
  consumer: string;
  bytes: number;
}

const LONGEST_NAME = 28;
const LETTER_WIDTH = 7.3;
const NODE_HEIGHT = 28;

function shorten(whole: string): string {
  const name = abridge(whole);
  return name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name;
}

function arrange(flows: Flow[]) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', ranksep: 36, nodesep: 18, edgesep: 12, marginx: 12, marginy: 12 });
  const add = (id: number, label: string) =>
    graph.setNode(String(id), {
      label,
      width: LETTER_WIDTH * shorten(label).length + 20,
      height: NODE_HEIGHT,
    });
  for (const flow of flows) {
    add(flow.producer_id, flow.producer);
    add(flow.consumer_id, flow.consumer);
    graph.setEdge(String(flow.producer_id), String(flow.consumer_id), {
      width: 56,
      height: 14,
      labelpos: 'c',
    });
  }
  layout(graph);
  return graph;
}

// Straight at both ends, and rounded at each bend.
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (!index) return `M${x} ${y}`;
      return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
    })
    .join('');
}

export function FlowGraph({ flows, focus }: { flows: Flow[]; focus: number | null }) {
  const graph = useMemo(() => arrange(flows), [flows]);
  const { width = 0, height = 0 } = graph.graph();
  const most = Math.max(...flows.map(({ bytes }) => bytes));
  return (
    <div class="scroller">
      <svg class="flow-graph" viewBox={`0 0 ${width} ${height}`} style={{ '--width': `${width}px` }}>
        <marker
          id="arrow"
          viewBox="0 0 10 10"
          refX="8"
          refY="5"
          markerWidth="11"
          markerHeight="11"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L10 5L0 10z" />
        </marker>
        {flows.map(({ producer_id, consumer_id, producer, consumer, bytes }) => {
          const { points = [], x, y } = graph.edge(String(producer_id), String(consumer_id));
          return (
            <g key={`${producer_id} ${consumer_id}`} class="edge" data-value={bytes}>
              <title>{`${producer} → ${consumer}: ${exact(bytes, 'bytes')}`}</title>
              <path d={curve(points)} stroke-width={1 + 4 * heat(bytes, most)} marker-end="url(#arrow)" />
              <text x={x} y={y}>
                {format(bytes, 'bytes')}
              </text>
            </g>
          );
        })}
        {graph.nodes().map((id) => {
          const { x = 0, y = 0, width, label = '' } = graph.node(id);
          return (
            <a key={id} href={here({ ...firstPages(), focus: id })} aria-current={Number(id) === focus}>
              <title>{label}</title>
              <rect x={x - width / 2} y={y - NODE_HEIGHT / 2} width={width} height={NODE_HEIGHT} rx={5} />
              <text x={x} y={y}>
                {shorten(label)}
              </text>
            </a>
          );
        })}
      </svg>
    </div>
  );
}

// Series over the run's time, drawn by uPlot. Dragging zooms, and a click picks a moment.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import { Figure } from '../components/figure';
import { brief, describeTime, splitPlace, timeUnit } from '../core/format';
import type { Unit } from '../core/format';

// Middle tones, which read on both themes.
export const PALETTE = [
  '#4e8fd9',
  '#e8963a',
  '#47ab84',
  '#d9657a',
  '#9479d6',
  '#c4b037',
  '#3fb0c4',
  '#b5805c',
];
export const GREY = '#8a93a0';
const INK = '#7b8492';
const RULE = '#8a93a02e';
const REACH_PX = 5; // A spike can be narrower than a pixel.
const FONT = '11px system-ui, sans-serif';

export interface Series {
  label: string;
  link?: string;
  color: string;
  values: (number | null)[];
  tops?: number[]; // In a stack, where its area ends. Later series are drawn over earlier ones.
}

export interface Phase {
  name: string | null;
  started_at: number;
}

export interface TimeChartProps {
  times: number[];
  series: Series[];
  unit: Unit;
  height: number;
  phases?: Phase[];
  range?: [number, number];
  moment?: number;
  onZoom?: (from: number, to: number) => void;
  onPick?: (at: number) => void;
}

function drawMarks(plot: UPlot, { phases = [], moment }: TimeChartProps) {
  const { ctx, bbox } = plot;
  const scale = devicePixelRatio;
  const right = bbox.left + bbox.width;
  const x = (at: number) => plot.valToPos(at, 'x', true);
  const rule = (at: number, width: number) =>
    x(at) >= bbox.left && x(at) <= right && ctx.fillRect(x(at) - width / 2, bbox.top, width, bbox.height);
  ctx.save();
  Object.assign(ctx, {
    fillStyle: INK,
    font: FONT.replace('11', `${11 * scale}`),
    textAlign: 'left',
    textBaseline: 'bottom',
  });
  phases.forEach(({ name, started_at }, index) => {
    const next = phases[index + 1];
    const start = Math.max(bbox.left, x(started_at));
    const room = Math.min(right, next ? x(next.started_at) : right) - start;
    rule(started_at, scale);
    if (name && ctx.measureText(name).width + 4 * scale < room)
      ctx.fillText(name, start + 2 * scale, bbox.top - 2 * scale);
  });
  ctx.fillStyle = '#e5484d';
  if (moment !== undefined) rule(moment, 2 * scale);
  ctx.restore();
}

function intervalAt(plot: UPlot, position: number): number {
  const index = plot.data[0].findIndex((end) => end >= plot.posToVal(position, 'x'));
  return index < 0 ? plot.data[0].length - 1 : index;
}

const heightsOf = (series: Series[]) =>
  (series.find(({ tops }) => tops)?.tops ?? series[0]?.values ?? []).map(Number);

// The moment under the pointer, or if that is above the chart, the highest one near it.
function momentAt(plot: UPlot, series: Series[], left: number, top: number): number {
  const heights = heightsOf(series);
  const heightAt = (index: number) => heights[index] ?? 0;
  let best = intervalAt(plot, left);
  if (plot.posToVal(top, 'y') <= heightAt(best)) return best;
  let first = intervalAt(plot, left - REACH_PX);
  // The first series can be an outline, which stays at the height of the moment before.
  if (Number(series[0]?.values[first]) > heightAt(first)) first--;
  for (let index = first, last = intervalAt(plot, left + REACH_PX); index <= last; index++)
    if (heightAt(index) > heightAt(best)) best = index;
  return best;
}

// Zoomed far in, the short forms of neighbouring ticks would be the same.
function tickLabel(at: number, ticks: number[]): string {
  const differ = new Set(ticks.map((tick) => brief(tick, timeUnit()))).size === ticks.length;
  return differ ? brief(at, timeUnit()) : at.toLocaleString('en-US');
}

function options(latest: { current: TimeChartProps }, hover: (index?: number) => void): UPlot.Options {
  const { series, unit, height, onZoom } = latest.current;
  const axis = { stroke: INK, font: FONT, grid: { stroke: RULE, width: 1 }, ticks: { show: false } };
  const whole = Array.from({ length: 16 }, (_, power) =>
    [1, 2, 5].map((digit) => digit * 10 ** power),
  ).flat();
  const binary = Array.from({ length: 60 }, (_, power) => 2 ** power);
  return {
    width: 0,
    height,
    padding: [18, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: !!onZoom, setScale: false, dist: 4 } },
    scales: {
      x: { time: false, range: () => latest.current.range ?? [0, latest.current.times.at(-1) ?? 1] },
      y: { range: (_plot, _least, most) => [0, 1.04 * most || 1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 80,
        incrs: whole,
        values: (_plot, ticks) => ticks.map((at) => tickLabel(at, ticks)),
      },
      {
        ...axis,
        size: 64,
        incrs: unit === 'bytes' ? binary : whole,
        values: (_plot, ticks) => ticks.map((value) => brief(value, unit)),
      },
    ],
    series: [
      {},
      ...series.map(({ color, tops }) => ({
        stroke: color,
        width: tops ? 0 : 1.5,
        fill: tops && color,
        // A row's figures cover its interval; a slope would invent growth.
        paths: UPlot.paths.stepped?.({ align: -1 }),
        points: { show: false },
      })),
    ],
    hooks: {
      draw: [(plot) => drawMarks(plot, latest.current)],
      setCursor: [
        (plot) => {
          const { idx, left = 0, top = 0 } = plot.cursor;
          hover(idx === null ? undefined : momentAt(plot, latest.current.series, left, top));
        },
      ],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          const at = (position: number) => Math.round(plot.posToVal(position, 'x'));
          if (at(left + width) > at(left)) latest.current.onZoom?.(at(left), at(left + width));
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
        },
      ],
    },
  };
}

function Legend({ times, series, unit, index }: TimeChartProps & { index: number }) {
  return (
    <ul class="legend">
      <li class="faint">After {describeTime(times[index] ?? 0)}</li>
      {series.map(({ label, link, color, values }, position) => (
        <li key={position}>
          <i style={{ background: color }} />
          {link ? (
            <span class="place">
              <a class="name" href={link} title={label}>
                {splitPlace(label)[0]}
              </a>
              {splitPlace(label)[1] && <span class="source-link">{splitPlace(label)[1]}</span>}
            </span>
          ) : (
            <span class="name">{label}</span>
          )}
          <Figure value={values[index]} unit={unit} />
        </li>
      ))}
    </ul>
  );
}

export function TimeChart(props: TimeChartProps) {
  const { times, series, unit, moment } = props;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const [hovered, hover] = useState<number>();
  const shape = JSON.stringify([unit, series.map(({ color }) => color)]);
  const data = JSON.stringify([times, ...series.map(({ tops, values }) => tops ?? values)]);
  const marks = JSON.stringify([props.phases, props.range, moment]);

  useLayoutEffect(() => {
    const element = holder.current as HTMLElement;
    const made = new UPlot({ ...options(latest, hover), width: element.clientWidth }, undefined, element);
    made.over.addEventListener('click', (event) => {
      const { times, series } = latest.current;
      const at = times[momentAt(made, series, event.offsetX, event.offsetY)];
      if (at !== undefined) latest.current.onPick?.(at);
    });
    const observer = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: made.height }),
    );
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [shape]);
  useLayoutEffect(() => plot.current?.setData(JSON.parse(data) as UPlot.AlignedData), [shape, data, marks]);

  // With no moment picked, the legend tells of the fullest.
  const heights = heightsOf(series);
  const shown =
    moment === undefined ? heights.indexOf(Math.max(...heights)) : times.findIndex((at) => at >= moment);
  return (
    <div class="time-chart">
      <div ref={holder} class="plot" role="img" aria-label="Chart over the run" />
      <Legend {...props} index={hovered ?? shown} />
    </div>
  );
}

// Plots of what the page has seen since it was opened.

import { tags, useLayoutEffect, useRef, useState } from '../core/dom.js';
import { clock } from '../core/format.js';

const { div, figcaption, figure, path, span, strong, svg } = tags;

const LEAST_SECONDS = 20;
const SPARK_POINTS = 30;

// A canvas knows no variables of the style sheet.
function colour(element, name) {
  element.style.outlineColor = `var(--${name})`;
  return getComputedStyle(element).outlineColor;
}

function options(element, lines, tick, onPoint) {
  const axis = { stroke: () => colour(element, 'quiet'), font: `11px ${getComputedStyle(element).fontFamily}`, ticks: { show: false } };
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [8, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { range: ({ data: [times] }) => [Math.min(times[0], times.at(-1) - LEAST_SECONDS), times.at(-1)] },
      y: { range: (_, least, most) => [0, most > 0 ? most * 1.1 : 10] },
    },
    axes: [
      { ...axis, size: 24, space: 90, grid: { show: false }, values: (_, seconds) => seconds.map(each => clock(1000 * each)) },
      { ...axis, size: 58, space: 28, grid: { stroke: () => colour(element, 'line'), width: 1 }, values: (_, values) => values.map(tick) },
    ],
    series: [{}, ...lines.map(line => ({
      width: 2,
      stroke: () => colour(element, line.colour ?? 'accent'),
      fill: () => colour(element, `${line.colour ?? 'accent'}-wash`),
      points: { show: false },
    }))],
    hooks: { setCursor: [plot => onPoint(plot.cursor.idx)] },
  };
}

/** A line has its values, one for each sample, the text of its present value, and maybe a name and a colour. */
export function Plot({ id, title, samples, lines, format, tick }) {
  const element = useRef();
  const plot = useRef();
  const [point, setPoint] = useState(null);
  const data = () => [samples.map(each => each.at / 1000), ...lines.map(line => line.values)];
  useLayoutEffect(() => {
    plot.current = new uPlot(options(element.current, lines, tick, setPoint), data(), element.current);
    const resizing = new ResizeObserver(([box]) => plot.current.setSize({ width: box.contentRect.width, height: box.contentRect.height }));
    resizing.observe(element.current);
    return () => {
      resizing.disconnect();
      plot.current.destroy();
    };
  }, []);
  useLayoutEffect(() => {
    plot.current.setData(data());
  }, [lines]);
  const pointed = point == null ? null : samples[point];
  return figure({ class: 'card plot', id },
    figcaption(span(title, pointed && ` at ${clock(pointed.at)}`), div(lines.map(line =>
      strong(pointed ? format(line.values[point]) : line.text, line.name && span({ class: `key ${line.colour ?? 'accent'}` }, ` ${line.name}`))))),
    div({ class: 'canvas', ref: element, 'aria-hidden': 'true' }));
}

/** From zero to the largest value, oldest on the left. A null is a gap. */
export function spark(all) {
  const values = all.slice(-SPARK_POINTS);
  const top = Math.max(0, ...values);
  const steps = values.map((value, index) => (value === null ? ''
    : `${values[index - 1] == null ? 'M' : 'L'}${(100 * index) / Math.max(1, values.length - 1)},${19 - (17 * value) / (top || 1)}`));
  return svg({ class: top ? 'spark' : 'spark flat', viewBox: '0 0 100 20', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, path({ d: steps.join('') }));
}

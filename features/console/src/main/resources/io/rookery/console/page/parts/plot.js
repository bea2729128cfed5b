// Lines of what the page has seen since it was opened, and bars of counts by period.

import { tags, useLayoutEffect, useRef, useState } from '../core/dom.js';
import { clock, count, short, sum, time } from '../core/format.js';

const { div, figcaption, figure, path, span, strong, svg } = tags;

const LEAST_SECONDS = 20;
const SPARK_POINTS = 30;
const HOUR_MILLIS = 3600000;
const TICK_SECONDS = [600, 1200, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 172800, 345600];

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
    padding: [8, 28, 0, 0],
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

/** Gives the element for the canvas, and the index of the point under the mouse. */
function useCanvas(optionsOf, data, changed) {
  const element = useRef();
  const plot = useRef();
  const [point, setPoint] = useState(null);
  useLayoutEffect(() => {
    plot.current = new uPlot(optionsOf(element.current, setPoint), data(), element.current);
    const resizing = new ResizeObserver(([box]) => plot.current.setSize({ width: box.contentRect.width, height: box.contentRect.height }));
    resizing.observe(element.current);
    return () => {
      resizing.disconnect();
      plot.current.destroy();
    };
  }, []);
  useLayoutEffect(() => {
    plot.current.setData(data());
  }, [changed]);
  return [div({ class: 'canvas', ref: element, 'aria-hidden': 'true' }), point];
}

/** A line has its values, one for each sample, the text of its present value, and maybe a name and a colour. */
export function Plot({ id, title, samples, lines, format, tick }) {
  const data = () => [samples.map(each => each.at / 1000), ...lines.map(line => line.values)];
  const [canvas, point] = useCanvas((element, onPoint) => options(element, lines, tick, onPoint), data, lines);
  const pointed = point == null ? null : samples[point];
  return figure({ class: 'card plot', id },
    figcaption(span(title, pointed && ` at ${clock(pointed.at)}`), div(lines.map(line =>
      strong(pointed ? format(line.values[point]) : line.text, line.name && span({ class: `key ${line.colour ?? 'accent'}` }, ` ${line.name}`))))),
    canvas);
}

function barOptions(element, layers, periodMillis, onPoint) {
  const base = options(element, [], value => (Number.isInteger(value) ? short(value) : ''), onPoint);
  const seconds = periodMillis / 1000;
  const label = each => time(1000 * each).slice(...(periodMillis > HOUR_MILLIS ? [5, 10] : [11, 16]));
  return {
    ...base,
    scales: { ...base.scales, x: { range: ({ data: [times] }) => [times[0] - seconds / 2, times.at(-1) + seconds / 2] } },
    axes: [{ ...base.axes[0], space: 50, incrs: TICK_SECONDS.filter(each => each >= (periodMillis > HOUR_MILLIS ? 86400 : seconds)), values: (_, all) => all.map(label) }, base.axes[1]],
    series: [{}, ...layers.toReversed().map(layer => ({
      width: 0,
      fill: () => colour(element, layer.colour),
      paths: uPlot.paths.bars({ size: [0.72, 48] }),
      points: { show: false },
    }))],
  };
}

/** A layer has a name, a colour and a value for each period's start. The first is at the bottom. One whose values include the others' has heights too. */
export function Bars({ id, title, starts, periodMillis, layers, isPartial }) {
  // Each bar is drawn from zero, the tallest first.
  const tops = layers.map((_, top) => starts.map((_start, index) => sum(layers.slice(0, top + 1).map(layer => (layer.heights ?? layer.values)[index])) || null));
  const data = () => [starts.map(start => start / 1000), ...tops.toReversed()];
  const [canvas, point] = useCanvas((element, onPoint) => barOptions(element, layers, periodMillis, onPoint), data, layers);
  const isPointed = starts[point] !== undefined;
  return figure({ class: 'card plot', id },
    figcaption(span(title, isPointed && ` from ${time(starts[point]).slice(5, 16)}`, isPartial && ', so far'), div(layers.map(layer =>
      strong(count(isPointed ? layer.values[point] : sum(layer.values)), span({ class: `key ${layer.colour}` }, ` ${layer.name}`))))),
    canvas);
}

/** From zero to the largest value, oldest on the left. A null is a gap. */
export function spark(all) {
  const values = all.slice(-SPARK_POINTS);
  const top = Math.max(0, ...values);
  const steps = values.map((value, index) => (value === null ? ''
    : `${values[index - 1] == null ? 'M' : 'L'}${(100 * index) / Math.max(1, values.length - 1)},${19 - (17 * value) / (top || 1)}`));
  return svg({ class: top ? 'spark' : 'spark flat', viewBox: '0 0 100 20', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, path({ d: steps.join('') }));
}

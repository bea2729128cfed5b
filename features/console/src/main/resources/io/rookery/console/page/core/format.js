// Numbers, sizes and times, as text.

export const UNKNOWN = '–';

const whole = new Intl.NumberFormat('en');
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const twoDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

export const sum = values => values.reduce((total, value) => total + value, 0);

export const count = value => (value == null ? UNKNOWN : whole.format(Math.round(value)));

export const short = value => brief.format(value);

export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** A figure to which some partitions or brokers are missing says so. */
export const atLeast = (text, isPartial) => (isPartial && text !== UNKNOWN ? `at least ${text}` : text);

/** A trickle is not rounded to nothing. */
export const rate = value => (value == null || value >= 10 ? count(value) : twoDigits.format(value));

export function bytes(value) {
  if (value == null) return UNKNOWN;
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, value)) / 3));
  const scaled = value / 1000 ** power;
  return `${power ? scaled.toFixed(scaled < 100 ? 1 : 0).replace(/\.0$/, '') : rate(value)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export const byteRate = value => (value == null ? UNKNOWN : `${bytes(value)}/s`);

const UNITS = [['d', 86400000], ['h', 3600000], ['min', 60000], ['s', 1000], ['ms', 1]];

export function duration(millis) {
  const [unit, size] = UNITS.find(([, each]) => millis >= each) ?? UNITS.at(-1);
  return `${count(Math.floor(millis / size))} ${unit}`;
}

/** For a setting, where 47 hours must not read as a day. */
export const exactDuration = millis => UNITS
  .map(([unit, size], index) => [Math.floor((millis % (UNITS[index - 1]?.[1] ?? Infinity)) / size), unit])
  .filter(([amount]) => amount)
  .map(([amount, unit]) => `${count(amount)} ${unit}`)
  .join(' ');

/** In the browser's time zone, as in 2031-05-04 13:02:59.120. */
export function time(millis, { precise = true } = {}) {
  const date = new Date(millis);
  if (millis < 0 || Number.isNaN(date.getTime())) return UNKNOWN;
  const pad = (number, digits = 2) => String(number).padStart(digits, '0');
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())} `
    + `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}${precise ? `.${pad(date.getMilliseconds(), 3)}` : ''}`;
}

export const clock = millis => time(millis, { precise: false }).slice(-8);

/** As a datetime-local field wants it. */
export const fieldTime = millis => time(millis, { precise: false }).replace(' ', 'T');

/** The first few, and how many more there are. */
export const some = (items, most = 3) =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${count(items.length - most)} more` : '');

export const contains = (name, filter = '') => name.toLowerCase().includes(filter.trim().toLowerCase());

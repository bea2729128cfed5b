// A record's key, value and headers: JSON as JSON, other text as it is, and other bytes in hexadecimal.

import { usePoll } from '../core/api.js';
import { h, tags, useMemo, useState } from '../core/dom.js';
import { bytes, count } from '../core/format.js';
import { announce } from './dialog.js';
import { loaded, quiet, tag } from './layout.js';

const { button, dd, div, dl, dt, h3, header, pre, section, span } = tags;

const FIRST_CHARACTERS = 20000;
const MOST_COLOURED_CHARACTERS = 60000;
const MOST_INDENTS = 32;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\],:]|[^\s"{}[\],:]+|\s+/g;
const FORMATS = { json: 'JSON', text: 'Text', hex: 'Hex' };

function isJson(text) {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

// By its tokens, since parsing would round long numbers and drop repeated names.
function indent(json) {
  const tokens = json.match(TOKEN).filter(token => token.trim());
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MOST_INDENTS))}`;
  const opens = token => token === '{' || token === '[';
  const closes = token => token === '}' || token === ']';
  return tokens.map((token, index) => {
    if (opens(token)) {
      depth++;
      return closes(tokens[index + 1]) ? token : token + newLine();
    }
    if (closes(token)) {
      depth--;
      return opens(tokens[index - 1]) ? token : newLine() + token;
    }
    return token === ',' ? `,${newLine()}` : token === ':' ? ': ' : token;
  }).join('');
}

function coloured(json) {
  const tokens = json.match(TOKEN) ?? [];
  return tokens.map((token, index) => {
    if (token.startsWith('"')) return span({ class: tokens[index + 1] === ':' ? 'json-name' : 'json-text' }, token);
    return /^[\w-]/.test(token) ? span({ class: 'json-word' }, token) : token;
  });
}

function toBytes(payload) {
  if (!payload.hex) return new TextEncoder().encode(payload.data);
  return Uint8Array.from({ length: payload.data.length / 2 }, (_, index) => parseInt(payload.data.slice(2 * index, 2 * index + 2), 16));
}

function dump(data, most) {
  const width = matchMedia('(max-width: 720px)').matches ? 8 : 16;
  const lines = [];
  for (let at = 0; at < data.length && lines.length * (4 * width + 10) <= most; at += width) {
    const row = [...data.subarray(at, at + width)];
    lines.push(`${at.toString(16).padStart(6, '0')}  ${row.map(byte => byte.toString(16).padStart(2, '0')).join(' ').padEnd(3 * width)} ${
      row.map(byte => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.')).join('')}`);
  }
  return { text: lines.join('\n'), isWhole: lines.length * width >= data.length };
}

function save(payload, name) {
  const anchor = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(new Blob([toBytes(payload)], { type: 'application/octet-stream' })),
    download: name,
  });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
}

/** On one line. */
export function preview(payload, absent) {
  if (payload === null) return span({ class: 'absent' }, absent);
  if (!payload.size) return span({ class: 'absent' }, 'empty');
  const text = payload.hex ? payload.data.replace(/../g, '$& ') : payload.data;
  return span({ class: 'preview' }, payload.hex && tag('plain', 'hex'), !payload.hex && /^\s*[{[]/.test(text) ? coloured(text) : text, payload.cut && '…');
}

function Payload({ title, payload, file }) {
  const formats = useMemo(() => (payload.hex ? ['hex'] : isJson(payload.data) ? ['json', 'text', 'hex'] : ['text', 'hex']), [payload]);
  const [format, setFormat] = useState(formats[0]);
  const [most, setMost] = useState(FIRST_CHARACTERS);
  const shown = useMemo(() => {
    const whole = format === 'json' ? indent(payload.data) : payload.data;
    const { text, isWhole } = format === 'hex' ? dump(toBytes(payload), most) : { text: whole.slice(0, most), isWhole: whole.length <= most };
    const content = format === 'json' && text.length <= MOST_COLOURED_CHARACTERS ? coloured(text) : text;
    return { isWhole, block: pre({ class: format, tabIndex: 0, 'aria-label': title }, content) };
  }, [payload, format, most]);
  const copy = () => navigator.clipboard.writeText(payload.data).then(() => announce(`The ${title.toLowerCase()} is copied.`));

  return section({ class: `payload ${title.toLowerCase()}` },
    header(
      h3(title, quiet(bytes(payload.size))),
      formats.length > 1 && div({ class: 'switch small' }, formats.map(each =>
        button({ 'aria-pressed': each === format, onClick: () => setFormat(each) }, FORMATS[each]))),
      navigator.clipboard && !payload.cut && button({ class: 'small', onClick: copy }, 'Copy'),
      !payload.cut && button({ class: 'small', onClick: () => save(payload, file) }, 'Save')),
    shown.block,
    !shown.isWhole && div({ class: 'foot' }, 'Only the start is shown.', button({ onClick: () => setMost(Infinity) }, 'Show all')),
    shown.isWhole && payload.cut && div({ class: 'foot' }, 'The console shows no more than this. Use rookery consume for the whole.'));
}

export const outcome = record => ({ ABORTED: tag('bad', 'aborted'), COMMITTED: tag('good', 'committed') })[record.transaction];

/** Fetches one record whole. The function draws what comes before its contents. */
export function RecordContents({ topic, partition, offset, before }) {
  const part = (title, payload, absent) => (payload
    ? h(Payload, { title, payload, file: `${topic}-${partition}-${offset}.${title.toLowerCase()}` })
    : section({ class: `payload ${title.toLowerCase()}` }, header(h3(title, quiet(absent)))));
  return loaded(usePoll('record', { topic, partition, offset }, { once: true }), record => [
    before?.(record),
    div({ class: 'record' },
      part('Value', record.value, 'none: a tombstone'),
      div(
        part('Key', record.key, 'none'),
        section({ class: 'payload headers' },
          header(h3('Headers', quiet(record.headerCount > record.headers.length
            ? `the first ${count(record.headers.length)} of ${count(record.headerCount)}` : record.headerCount || 'none'))),
          record.headerCount > 0 && dl(record.headers.map(each => [dt(preview(each.name)), dd(preview(each.value, 'none'))]))))),
  ]);
}

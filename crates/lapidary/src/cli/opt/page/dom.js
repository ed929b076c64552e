// Building the page. Every string becomes a text node, so nothing in the input can be markup.

// Control characters, and those that reorder text, are shown by their numbers.
const visible = text => text.replace(
  /[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g,
  it => `\\u{${it.charCodeAt(0).toString(16)}}`);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value || value === 0) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(visible(String(child)));
  }
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const link = (route, isCurrent, ...children) =>
  html('a', { href: '#' + route.join('/'), 'aria-current': isCurrent && 'page' }, children);
const faint = (...children) => html('span', { class: 'faint' }, children);
const count = number => number.toLocaleString('en');
const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

// Fills `parent` with the first items, and a button that brings more.
function paged(parent, items, show, size = 400, from = 0) {
  const end = Math.min(items.length, from + size);
  fill(parent, {}, items.slice(from, end).map((item, index) => show(item, from + index)));
  if (end < items.length) {
    const click = () => { more.remove(); paged(parent, items, show, size * 2, end); };
    const button = html('button', { click }, `${count(items.length - end)} more`);
    const more = parent.tagName === 'TBODY' ? html('tr', {}, html('td', { colspan: 9 }, button)) : button;
    parent.append(more);
  }
  return parent;
}

// A title that starts with `#` is that of a column of numbers.
function table(titles, rows, cells) {
  const kind = column => ({ class: titles[column].startsWith('#') && 'number' });
  const head = titles.map((title, column) => html('th', kind(column), title.replace('#', '')));
  const row = item => html('tr', {}, cells(item).map((cell, column) => html('td', kind(column), cell)));
  return html('table', {}, html('thead', {}, html('tr', {}, head)), paged(html('tbody', {}), rows, row));
}

// Controls above what `draw` makes of their values, which is made anew when one changes.
function filtered(controls, draw) {
  const content = html('div', {});
  const input = () => content.replaceChildren(draw(...controls.map(it => it.value)));
  input();
  return [html('div', { class: 'controls', input }, controls), content];
}

const search = label => html('input', { type: 'search', size: 36, placeholder: label, 'aria-label': label });
const choice = (label, options) =>
  html('select', { 'aria-label': label }, options.map(([value, text]) => {
    const option = html('option', {}, text);
    option.value = value;
    return option;
  }));

// Piece 0 sums up the run, and each of the others holds one function's steps.
async function unpack(piece) {
  const text = atob(document.querySelectorAll('script[type="text/plain"]')[piece].textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new DecompressionStream('deflate-raw');
  const writer = stream.writable.getWriter();
  writer.write(bytes);
  writer.close();
  const [reader, decoder] = [stream.readable.getReader(), new TextDecoder()];
  let json = '';
  for (let chunk; !(chunk = await reader.read()).done;) json += decoder.decode(chunk.value, { stream: true });
  return JSON.parse(json);
}

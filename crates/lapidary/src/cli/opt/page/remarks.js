// Remarks beside their source lines, and those that show loops.

const placeOf = ({ file, line, column }) => file && faint(`${file.name}:${line}:${column}`);

const functionLink = ({ subject, step }) =>
  subject.steps ? link(['function', subject.id, step + 1, 'diff'], false, subject.name) : faint(subject.name);

const remarkLine = (remark, after) =>
  html('div', { class: 'remark' }, html('b', {}, remark.pass), ' ', remark.message, ' ', after);

function remarkFilters(remarks, draw) {
  const passes = [...Map.groupBy(remarks, it => it.pass)].sort(([a], [b]) => a.localeCompare(b));
  const options = [['', `All passes (${count(remarks.length)})`], ...passes.map(([pass, its]) => [pass, `${pass} (${count(its.length)})`])];
  return filtered([search('Find a message, function or file'), choice('Pass', options)], (text, pass) => {
    const has = string => string?.toLowerCase().includes(text.toLowerCase());
    const found = remarks.filter(it => (!pass || it.pass === pass) && (has(it.message) || has(it.subject.name) || has(it.file?.name)));
    return found.length ? draw(found) : faint('There are none.');
  });
}

// The lines around the remarks of one file, as the number of each, its text and its remarks.
function annotatedLines(file, remarks) {
  const byLine = Map.groupBy(remarks, it => it.line);
  const near = [...byLine.keys()].flatMap(line => [-4, -3, -2, -1, 0, 1, 2, 3, 4].map(it => line + it));
  const numbers = [...new Set(near)].filter(it => byLine.has(it) || file?.lines.has(it)).sort((a, b) => a - b);
  return numbers.map((number, index) => ({
    title: index === 0 && (file?.name ?? 'Without a place'),
    isAfterGap: numbers[index - 1] < number - 1,
    number, text: file?.lines.get(number), remarks: byLine.get(number) ?? [],
  }));
}

function annotatedLine({ title, isAfterGap, number, text, remarks }) {
  const alike = [...Map.groupBy(remarks, it => JSON.stringify([it.pass, it.message, it.subject.id])).values()];
  const show = its => remarkLine(its[0], [functionLink(its[0]), its.length > 1 && faint(` ×${its.length}`)]);
  return [title && html('h2', {}, title),
    html('div', { class: `line${remarks.length ? ' noted' : ''}${isAfterGap ? ' gap' : ''}` },
      html('span', {}, number || ''), html('code', {}, text), paged(html('div', {}), alike, show, 6))];
}

function remarksView() {
  return remarkFilters(run.remarks, found => {
    const files = [...Map.groupBy(found, it => it.file)].sort((a, b) => b[1].length - a[1].length);
    return paged(html('div', {}), files.flatMap(([file, remarks]) => annotatedLines(file, remarks)), annotatedLine);
  });
}

function nestCard(remark) {
  const text = ([title, lines]) => html('div', {}, html('h3', {}, title), html('pre', {}, lines));
  const graph = remark.blocks.length > 0 && remark.subject.steps > 0 &&
    link(['function', remark.subject.id, remark.step, 'graph'], false, `${several(remark.blocks.length, 'block')} in the graph`);
  return html('div', { class: 'card' },
    html('div', {}, functionLink(remark), ' ', placeOf(remark)),
    remarkLine(remark, graph),
    html('div', { class: 'columns' }, remark.texts.map(text)));
}

const loopsView = () => remarkFilters(run.nests, found => paged(html('div', {}), found, nestCard, 100));

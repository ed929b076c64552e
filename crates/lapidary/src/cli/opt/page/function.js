// The list of functions, and one function from pass to pass.

const CONTEXT = 3;

function functionsView() {
  const all = run.functions.filter(it => it.steps > 0);
  const orders = { before: 'Largest input first', after: 'Largest result first', steps: 'Most changes first', name: 'By name' };
  return filtered([search('Find a function'), choice('Order', Object.entries(orders))], (text, order) => {
    const found = all.filter(it => it.name.toLowerCase().includes(text.toLowerCase()));
    if (order !== 'name') found.sort((a, b) => b[order] - a[order]);
    return table(['Function', '#Changes', '#Remarks', '#Ops before', '#Ops after'], found, it => [
      link(['function', it.id, 0, 'diff'], false, it.name),
      count(it.steps - 1), count(it.remarks.length), count(it.before), it.after ? count(it.after) : faint('removed')]);
  });
}

// The lines of the text before and after a step, each with its mark.
function markedLines(steps, step) {
  let marked = [];
  for (const { edits } of steps.slice(0, step + 1)) {
    const old = marked.filter(([mark]) => mark !== '-');
    let [read, written] = [0, 0];
    marked = [];
    for (const [at, gone, come] of [...edits, [Infinity, 0, []]]) {
      for (; written < at && read < old.length; written++) marked.push([' ', old[read++][1]]);
      for (const [, line] of old.slice(read, read += gone)) marked.push(['-', line]);
      for (const line of come) marked.push(['+', line]);
      written += come.length;
    }
  }
  return marked;
}

const textOf = marked => marked.filter(([mark]) => mark !== '-').map(([, line]) => line);

const codeLine = ([mark, line]) =>
  html('div', { class: { '+': 'come', '-': 'gone' }[mark] }, `${mark} ${line}`);
const codeLines = (lines, show = codeLine) => paged(html('div', { class: 'code' }), lines, show, 2000);

// Long runs of unchanged lines are folded.
function diffLines(marked) {
  const isNear = index => marked.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(([mark]) => mark !== ' ');
  const items = [];
  marked.forEach((line, index) => {
    if (isNear(index)) items.push(line);
    else if (items.at(-1)?.folded) items.at(-1).folded.push(line);
    else items.push({ folded: [line] });
  });
  return codeLines(items, item => {
    if (!item.folded) return codeLine(item);
    const click = event => event.target.replaceWith(codeLines(item.folded));
    return item.folded.length < 3 ? item.folded.map(codeLine) : html('button', { click }, `${count(item.folded.length)} unchanged lines`);
  });
}

// LLVM IR has a label for each block, in the graph's order. MLIR's blocks nest, so all is shown.
function linesOfBlock(lines, block, blocks) {
  const starts = [...lines.keys()].filter(index => index > 0 && /^[^\s}]/.test(lines[index]));
  return starts.length === blocks.length ? lines.slice(starts[block], starts[block + 1] ?? -1) : lines;
}

function graphPane(subject, steps, step, lines) {
  const blocks = steps.slice(0, step + 1).findLast(it => it.graph).graph;
  if (!blocks.length) return [];
  const marked = new Set(subject.remarks.flatMap(it => it.blocks ?? []));
  const text = html('pre', {}, faint('Click a block to see its code.'));
  const choose = block => text.replaceChildren(visible(linesOfBlock(lines, block, blocks).join('\n')));
  return html('div', { class: 'drawing' }, html('div', {}, drawGraph(blocks, marked, choose)), text);
}

// A remark belongs to the next step if its pass went on to make that one.
const stepOf = (remark, steps) => remark.step + (steps[remark.step + 1]?.pass === remark.pass);

async function functionView(id, step, mode) {
  const subject = run.functions[id];
  if (!subject?.steps) return functionsView();
  subject.unpacked ??= (await unpack(subject.id + 1)).map(([pass, ops, edits, graph]) => ({ pass, ops, edits, graph }));
  const steps = subject.unpacked;
  step = Math.max(0, Math.min(Math.trunc(step) || 0, steps.length - 1));
  const route = (to, how = mode) => ['function', subject.id, to, how];
  const marked = markedLines(steps, step);
  const panes = new Map([
    ['diff', ['Changes', () => step ? html('div', { class: 'scrolls' }, diffLines(marked)) : panes.get('text')[1]()]],
    ['text', ['Text', () => html('div', { class: 'scrolls' }, codeLines(textOf(marked).map(line => [' ', line])))]],
    ['graph', ['Control flow', () => graphPane(subject, steps, step, textOf(marked))]]]);
  if (!panes.has(mode)) mode = 'diff';
  const entry = ({ pass, ops }, index) =>
    link(route(index), index === step, html('span', {}, pass), faint(ops ? several(ops, 'op') : 'removed'));
  const remarks = subject.remarks.filter(it => stepOf(it, steps) === step);
  const markers = [...new Set(subject.remarks.filter(it => it.blocks?.length).map(it => it.pass))];
  return html('div', { class: 'function' },
    html('nav', { class: 'steps', 'aria-label': 'Passes' }, steps.map(entry)),
    html('div', { class: 'step' },
      html('div', { class: 'controls' },
        html('h1', {}, subject.name, faint(step ? ` after ${steps[step].pass}` : ' at the start')),
        html('nav', {}, [...panes].map(([how, [title]]) => link(route(step, how), how === mode, title))),
        mode === 'graph' && markers.length > 0 && html('span', { class: 'key' }, `marked by ${markers.join(', ')}`),
        faint('j and k step through the passes')),
      paged(html('div', { class: 'notes' }), remarks, it => remarkLine(it, placeOf(it)), 50),
      panes.get(mode)[1]()));
}

addEventListener('keydown', event => {
  const current = document.querySelector('.steps [aria-current]');
  const next = { j: current?.nextSibling, k: current?.previousSibling }[event.key];
  if (next instanceof Node && !event.ctrlKey && !event.metaKey && !event.altKey) next.click();
});

// Draws a control-flow graph in layers. Edges that skip layers run through a lane, one for each
// target and direction, so they cross no block.

const [LAYER, BOX, LETTER, SPACE, MAX_CELLS] = [52, 22, 7.6, 14, 400000];

// The edges of `blocks`, and each block's layer: the length of the longest forward path to it.
function layered(blocks) {
  const out = blocks.map(([, successors, regions], from) => [
    ...[...new Set(successors)].map(to => ({ from, to })),
    ...regions.map(to => ({ from, to, isRegion: true }))]);
  const [next, isOpen, postorder] = [[], [], []];
  for (const root of blocks.keys()) {
    for (const stack = (root in next) ? [] : [root]; stack.length;) {
      const block = stack.at(-1);
      [next[block], isOpen[block]] = [(next[block] ?? -1) + 1, true];
      const edge = out[block][next[block]];
      if (!edge) { isOpen[block] = false; postorder.push(stack.pop()); }
      else if (edge.to in next) edge.isBack = isOpen[edge.to];
      else stack.push(edge.to);
    }
  }
  const layers = blocks.map(() => 0);
  for (const edge of postorder.reverse().flatMap(block => out[block])) {
    if (!edge.isBack) layers[edge.to] = Math.max(layers[edge.to], layers[edge.from] + 1);
  }
  return [out.flat(), layers];
}

// Moves the cells of a row as near to their wishes as their order and widths allow.
function spread(row) {
  const runs = [];
  let left = 0;
  for (const cell of row) {
    cell.offset = left + cell.width / 2;
    left += cell.width + SPACE;
    const run = { sum: cell.wish - cell.offset, size: 1 };
    while (runs.length && runs.at(-1).sum / runs.at(-1).size > run.sum / run.size) {
      const { sum, size } = runs.pop();
      [run.sum, run.size] = [run.sum + sum, run.size + size];
    }
    runs.push(run);
  }
  const shifts = runs.flatMap(run => Array(run.size).fill(run.sum / run.size));
  row.forEach((cell, index) => { cell.x = cell.offset + shifts[index]; });
}

function layOut(blocks, labels) {
  const [[edges, layers], rows, lanes, links] = [layered(blocks), [], new Map(), []];
  const place = (layer, width) => {
    const cell = { x: 0, y: LAYER * (layer + 0.5), width, above: [], below: [] };
    (rows[layer] ??= []).push(cell);
    return cell;
  };
  const boxes = labels.map((label, block) => place(layers[block], label.length * LETTER + 16));
  for (const edge of edges) {
    // A back edge leaves below its source and arrives above its target, so it passes both.
    const step = edge.isBack ? -1 : 1;
    const [first, end] = [layers[edge.from] + !edge.isBack, layers[edge.to] - !!edge.isBack];
    let [from, isJoined] = [boxes[edge.from], false];
    for (let layer = first; !isJoined; layer += step) {
      const key = `${edge.to} ${layer} ${step}`;
      const to = layer === end ? boxes[edge.to] : lanes.get(key) ?? place(layer, 0);
      isJoined = layer === end || lanes.has(key);
      if (layer !== end) lanes.set(key, to);
      links.push({ from, to, edge });
      const [upper, lower] = from.y < to.y ? [from, to] : [to, from];
      if (from.y === to.y) (from.width ? to : from).beside = from.width ? from : to;
      else { upper.below.push(lower); lower.above.push(upper); }
      from = to;
    }
    if (lanes.size > MAX_CELLS) return null;
  }
  const mean = cells => cells.reduce((sum, cell) => sum + cell.x, 0) / cells.length;
  for (const side of ['above', 'below', 'above', 'below', 'above']) {
    for (const row of side === 'above' ? rows : rows.toReversed()) {
      for (const cell of row) cell.wish = cell[side].length ? mean(cell[side]) : cell.x;
      for (const cell of row.filter(it => it.beside && !it[side].length)) {
        cell.wish = cell.beside.wish + cell.beside.width / 2 + SPACE;
      }
      spread(row.sort((a, b) => a.wish - b.wish));
    }
  }
  return { boxes, links, cells: rows.flat(), height: LAYER * rows.length };
}

function curve({ from, to, edge }) {
  const [half, bend] = [BOX / 2, (LAYER - BOX) / 2];
  // Where the line leaves and arrives: 1 is below a cell and -1 above.
  const leaves = edge.isBack && !from.width ? -1 : 1;
  const arrives = edge.isBack && !to.width ? 1 : -1;
  const aside = (cell, other) => edge.isBack ? Math.sign(other.x - cell.x) * cell.width / 4 : 0;
  const [x1, y1] = [from.x + aside(from, to), from.y + leaves * half];
  const [x2, y2] = [to.x + aside(to, from), to.y + arrives * half];
  const through = to.width ? '' : `V${to.y - arrives * half}`;
  return svg('path', {
    d: `M${x1} ${y1}C${x1} ${y1 + leaves * bend} ${x2} ${y2 + arrives * bend} ${x2} ${y2}${through}`,
    class: edge.isBack ? 'back' : edge.isRegion && 'region',
    'marker-end': to.width > 0 && 'url(#arrow)',
  });
}

// `marked` is a set of names, and `choose` is called with the number of a block that is clicked.
function drawGraph(blocks, marked, choose) {
  const labels = blocks.map(([name]) => name.length > 24 ? name.slice(0, 23) + '…' : name);
  const layout = layOut(blocks, labels);
  if (!layout) return faint('This graph is too tangled to draw.');
  const left = layout.cells.reduce((x, cell) => Math.min(x, cell.x - cell.width / 2), Infinity) - SPACE;
  const right = layout.cells.reduce((x, cell) => Math.max(x, cell.x + cell.width / 2), left) + SPACE;
  const box = ({ x, y, width }, block) => {
    const click = event => {
      document.querySelector('svg .chosen')?.classList.remove('chosen');
      event.currentTarget.classList.add('chosen');
      choose(block);
    };
    return svg('g', { class: marked.has(blocks[block][0]) && 'marked', click },
      svg('title', {}, blocks[block][0]),
      svg('rect', { x: x - width / 2, y: y - BOX / 2, width, height: BOX, rx: 4 }),
      svg('text', { x, y }, labels[block]));
  };
  const arrow = { id: 'arrow', refX: 7, refY: 3.5, markerWidth: 7, markerHeight: 7, orient: 'auto' };
  const [width, height] = [right - left, layout.height];
  return svg('svg', { width, height, viewBox: `${left} 0 ${width} ${height}` },
    svg('marker', arrow, svg('path', { d: 'M0 0L7 3.5L0 7z' })),
    layout.links.map(curve), layout.boxes.map(box));
}

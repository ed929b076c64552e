// The summary of the run, and the choice of a view by what follows `#` in the address.

let run;

function resolve(summary) {
  const files = summary.files.map(([name, lines]) => ({ name, lines: new Map(lines) }));
  const functions = summary.functions.map(([name, steps, before, after], id) => ({ id, name, steps, before, after, remarks: [] }));
  const remarks = summary.remarks.map(([pass, id, step, message, file, line, column]) =>
    ({ pass, subject: functions[id], step, message, file: files[file - 1], line, column }));
  for (const remark of remarks) remark.subject.remarks.push(remark);
  const nests = summary.details.map(({ remark, blocks, texts }) => Object.assign(remarks[remark], { blocks, texts }));
  return { ...summary, functions, remarks, nests };
}

function overview() {
  const sum = (items, part) => items.reduce((total, item) => total + part(item), 0);
  const milliseconds = seconds => (1000 * seconds).toFixed(1);
  const [total, most] = [sum(run.times, it => it[2]) || 1, run.times[0]?.[2] || 1];
  const bar = seconds => html('div', { style: 'width: 120px' }, html('div', { class: 'bar', style: `width: ${100 * seconds / most}%` }));
  const sizes = side => `${several(run.functions.filter(it => it[side]).length, 'function')} and ${several(sum(run.functions, it => it[side]), 'op')}`;
  return [
    run.error && html('pre', { class: 'error' }, run.error),
    html('p', {}, `From ${sizes('before')} to ${sizes('after')}. `,
      faint('Elapsed, with the recording of this report: ', run.stages.map(([stage, seconds]) => `${stage} ${milliseconds(seconds)} ms`).join(', '), '.')),
    html('details', {}, html('summary', {}, 'Pipeline'), html('pre', { class: 'wrapped' }, run.pipeline)),
    html('div', { class: 'columns' },
      html('section', {}, html('h2', {}, 'Time by pass, summed over threads'),
        table(['Pass', '#Runs', '#ms', '#Share', '#'], run.times, ([name, isAnalysis, seconds, runs]) =>
          [[name, isAnalysis && faint(' analysis')], count(runs), milliseconds(seconds), `${(100 * seconds / total).toFixed(1)}%`, bar(seconds)])),
      html('section', {}, html('h2', {}, 'Statistics'),
        table(['Pass', 'Statistic', '#Count'], run.statistics, ([pass, statistic, number]) => [pass, statistic, count(number)])))];
}

const TABS = [
  ['overview', 'Overview', overview],
  ['remarks', 'Remarks', remarksView],
  ['loops', 'Loop nests', loopsView],
  ['functions', 'Functions', functionsView]];

async function show() {
  const address = location.hash;
  const [name, ...rest] = address.slice(1).split('/');
  const tab = TABS.find(it => it[0] === (name === 'function' ? 'functions' : name)) ?? TABS[0];
  const content = await (name === 'function' ? functionView(...rest) : tab[2]());
  if (address !== location.hash) return;
  const scrolled = document.querySelector('.steps')?.scrollTop ?? 0;
  document.querySelectorAll('header, main').forEach(it => it.remove());
  document.body.append(
    html('header', {}, html('h1', {}, run.title), html('nav', {}, TABS.map(it => link([it[0]], it === tab, it[1])))),
    html('main', {}, content));
  document.body.dataset.shown = address;
  document.querySelector('.steps')?.scrollTo(0, scrolled);
  document.querySelector('.steps [aria-current]')?.scrollIntoView({ block: 'nearest' });
  (document.querySelector('svg .marked') ?? document.querySelector('svg g'))?.scrollIntoView({ block: 'center', inline: 'center' });
}

addEventListener('DOMContentLoaded', async () => {
  run = resolve(await unpack(0));
  document.title = visible(`${run.title}: Lapidary report`);
  addEventListener('hashchange', show);
  await show();
});

// Takes each of STEPS as a user would, and logs what the page showed:
//   #ADDRESS, click SELECTOR, type TEXT, press KEY; `all SELECTOR` lists the texts of elements.
const seen = typeof show === 'function' ? [] : ['BROKEN before it ran'];
addEventListener('error', event => seen.push(`BROKEN ${event.message}`));
addEventListener('unhandledrejection', event => seen.push(`BROKEN ${event.reason}`));
addEventListener('securitypolicyviolation', event => seen.push(`BROKEN ${event.violatedDirective}`));

addEventListener('load', async () => {
  const settle = async () => {
    do await new Promise(resume => setTimeout(resume, 20));
    while (document.body.dataset.shown !== location.hash && !seen.some(it => it?.startsWith('BROKEN')));
  };
  await settle();
  for (const step of STEPS.trim().split('\n')) {
    const [, verb, object] = step.match(/^(#|\w+) ?(.*)/);
    seen.push(`== ${step}`);
    if (verb === 'all') {
      seen.push([...document.querySelectorAll(object)].map(it => it.textContent).join('|'));
      continue;
    }
    if (verb === '#') location.hash = object;
    if (verb === 'click') document.querySelector(object)?.dispatchEvent(new MouseEvent('click', { bubbles: true }));
    if (verb === 'press') dispatchEvent(new KeyboardEvent('keydown', { key: object }));
    if (verb === 'type') {
      const field = document.querySelector('input');
      field.value = object;
      field.dispatchEvent(new Event('input', { bubbles: true }));
    }
    await settle();
    seen.push(document.querySelector('main')?.innerText);
    if (document.querySelector('img, iframe, main script, [onerror]') || window.pwned) seen.push('BROKEN by markup');
  }
  const bytes = new TextEncoder().encode(seen.join('\n') + '\n');
  console.log(`TOUR ${btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''))}`);
});

// Keeps a page of the dashboard up to date, and sends its form. The dashboard serves it after Idiomorph.
const PAUSE_MS = 1000;

let version;

/** What the person has opened, typed or been told stays as it is. */
const callbacks = {
  beforeNodeMorphed: (shown, fresh) => !shown.hasAttribute?.('data-keep') && !shown.isEqualNode(fresh),
  beforeAttributeUpdated: (name) => name !== 'open',
};

async function refresh() {
  const response = await fetch(location.href, { headers: version ? { 'If-None-Match': version } : {} });
  if (response.status === 304) return;
  if (response.status === 401) throw new Error('The dashboard was started again. Open its new address.');
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  // The page stays, and with it a note that is being typed.
  if (!response.ok) throw new Error(fresh.querySelector('.note')?.textContent ?? response.statusText);
  version = response.headers.get('ETag');
  document.title = fresh.title;
  for (const id of ['bar', 'main']) {
    Idiomorph.morph(document.getElementById(id), fresh.getElementById(id), { callbacks });
  }
}

function tell(id, text) {
  const place = document.getElementById(id);
  if (place.textContent !== text) place.textContent = text;
}

function explain(error) {
  return error instanceof TypeError ? 'The dashboard does not answer. Is it still running?' : error.message;
}

async function follow() {
  const started = performance.now();
  if (!document.hidden) {
    await refresh().then(
      () => tell('connection', ''),
      (error) => tell('connection', explain(error)),
    );
  }
  // A large page is refreshed less often, so that watching takes little from the run.
  setTimeout(follow, Math.max(PAUSE_MS, 5 * (performance.now() - started)));
}

let sending = false;

async function send(event) {
  event.preventDefault();
  if (sending) return;
  sending = true;
  const form = event.target;
  const note = form.elements.note.value;
  const action = event.submitter?.getAttribute('formaction') ?? form.action;
  tell('reply', action === form.action ? 'Sending…' : 'Stopping…');
  try {
    const response = await fetch(action, { method: 'POST', body: new URLSearchParams({ note }) });
    tell('reply', await response.text());
    if (response.ok && action === form.action && form.elements.note.value === note) form.reset();
  } catch (error) {
    tell('reply', explain(error));
  }
  sending = false;
}

document.addEventListener('submit', send);
document.addEventListener('keydown', ({ key, ctrlKey, metaKey, target }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) target.form?.requestSubmit();
});
setTimeout(follow, PAUSE_MS);

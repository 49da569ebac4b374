// Shows one key's settings, and saves each value once it is finished, unless it cannot work.

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'));
const note = /** @type {HTMLOutputElement} */ (document.querySelector('output'));
const saving = /** @type {HTMLElement} */ (document.getElementById('saving'));
/** @type {{ colours: Record<string, string>, icons: string[] }} */
const looks = Reflect.get(globalThis, 'LOOKS');

const STANDINGS = {
  saved: '',
  typing: 'Click outside the field to save it.',
  waiting: 'Not saved yet. Waiting for the host.',
  lost: 'The host has gone, so changes here are not saved. Copy them, start the host, and open this key again.',
};

/** The most that a session takes in one prompt. */
const PROMPT_BYTES = 256 * 1024;

/** What is wrong with each field's value, if anything. @type {Record<string, (value: string) => string | false>} */
const FAULTS = {
  option: (value) => !(/^\d+$/.test(value) && +value >= 1 && +value <= 32) && 'must be a whole number from 1 to 32',
  prompt: (value) => new Blob([value]).size > PROMPT_BYTES && 'is longer than 256 KiB',
  folder: (value) =>
    !/^\s*($|["']?(\/|~($|[\\/"'\s])|[a-z]:[\\/]|\\\\))/i.test(value) && 'must be a full path, such as ~/code/shop',
  tools: (value) =>
    !/^[\s,]*(([A-Z]\w*|mcp__[\w*-]+)(\((?:[^()]|\([^()]*\))+\))?([\s,]+|$))*$/.test(value) &&
    'must be tool names such as Read or Bash(npm test), with commas between them',
};
/** A key does nothing without these. They are saved even when empty, or clearing one would leave the old value in use. */
const NEEDED = ['prompt', 'folder'];

/**
 * Shows under a field what is wrong with it, and tells whether its value may be saved.
 * @param {HTMLInputElement} field
 */
function check(field) {
  const label = field.closest('label');
  const name = label?.querySelector('span')?.textContent;
  const fault = FAULTS[field.name]?.(field.value);
  const lack = NEEDED.includes(field.name) && !field.value.trim() && `${name} is needed before the key can work.`;
  const said = fault ? `${name} ${fault}. This value is not saved, so the key keeps its last one.` : lack || '';
  field.setAttribute('aria-invalid', `${Boolean(said)}`);
  const message = label?.nextElementSibling;
  if (message?.matches('.fault')) message.textContent = said;
  return !fault;
}

/** @param {string} group @param {string} name @param {string} value @param {Partial<CSSStyleDeclaration>} style */
function addSwatch(group, name, value, style) {
  const swatch = Object.assign(document.createElement('input'), { type: 'radio', name, value, title: value });
  Object.assign(swatch.style, style);
  document.getElementById(group)?.append(swatch);
}

for (const [name, colour] of Object.entries(looks.colours)) {
  addSwatch('colours', 'colour', name, { backgroundColor: colour });
}
for (const name of looks.icons) {
  addSwatch('icons', 'icon', name, { backgroundImage: `url(../icons/${name}.svg)` });
}

/**
 * Both hosts call this by name once the page has loaded.
 * @param {string | number} port @param {string} uuid @param {string} registerEvent
 * @param {string} _info @param {string} actionInfo
 */
function connectElgatoStreamDeckSocket(port, uuid, registerEvent, _info, actionInfo) {
  const { action, payload } = JSON.parse(actionInfo);
  const settings = { ...payload.settings };
  for (const part of form.querySelectorAll('[data-for]')) {
    part.toggleAttribute('hidden', !part.getAttribute('data-for')?.split(' ').includes(action.split('.').pop()));
  }
  for (const [name, value] of Object.entries(settings)) {
    const field = form.elements.namedItem(name);
    if (field && 'value' in field) field.value = value;
  }
  for (const field of form.querySelectorAll('label:not([hidden]) [name]'))
    check(/** @type {HTMLInputElement} */ (field));

  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  /** @type {'saved' | 'typing' | 'waiting' | 'lost'} */
  let standing = 'saved';
  function show(/** @type {typeof standing} */ next) {
    if (standing !== 'lost') standing = next;
    saving.textContent = STANDINGS[standing];
    saving.classList.toggle('fault', standing === 'lost');
  }
  function save() {
    if (socket.readyState !== WebSocket.OPEN) return show('waiting');
    socket.send(JSON.stringify({ event: 'setSettings', context: uuid, payload: settings }));
    show('saved');
  }

  socket.onopen = () => {
    socket.send(JSON.stringify({ event: registerEvent, uuid }));
    if (standing === 'waiting') save();
  };
  socket.onclose = () => show('lost');
  socket.onmessage = ({ data }) => {
    const { event, payload } = JSON.parse(data);
    if (event === 'sendToPropertyInspector') note.textContent = payload.note;
  };
  // The start of a value can be valid and mean more than the whole: `Bash` allows every command.
  form.oninput = (event) => {
    check(/** @type {HTMLInputElement} */ (event.target));
    show('typing');
  };
  form.onchange = (event) => {
    const target = /** @type {HTMLInputElement} */ (event.target);
    if (!check(target)) return show('saved');
    settings[target.name] = target.type === 'number' ? target.valueAsNumber : target.value;
    save();
  };
}

Object.assign(globalThis, { connectElgatoStreamDeckSocket });
form.onsubmit = (event) => event.preventDefault();

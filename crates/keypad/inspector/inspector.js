// Shows one key's settings, and saves each change as it is made, unless it cannot work.

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'));
const note = /** @type {HTMLOutputElement} */ (document.querySelector('output'));
/** @type {{ colours: Record<string, string>, icons: string[] }} */
const looks = Reflect.get(globalThis, 'LOOKS');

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
  const said = fault ? `${name} ${fault}. This value is not saved.` : lack || '';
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
  const registered = new Promise((resolve) => {
    socket.onopen = () => resolve(socket.send(JSON.stringify({ event: registerEvent, uuid })));
  });
  socket.onmessage = ({ data }) => {
    const { event, payload } = JSON.parse(data);
    if (event === 'sendToPropertyInspector') note.textContent = payload.note;
  };
  form.oninput = async (event) => {
    const target = /** @type {HTMLInputElement} */ (event.target);
    if (!check(target)) return;
    settings[target.name] = target.type === 'number' ? target.valueAsNumber : target.value;
    await registered;
    socket.send(JSON.stringify({ event: 'setSettings', context: uuid, payload: settings }));
  };
}

Object.assign(globalThis, { connectElgatoStreamDeckSocket });
form.onsubmit = (event) => event.preventDefault();

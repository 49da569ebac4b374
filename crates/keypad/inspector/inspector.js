// Shows one key's settings, and saves each change as it is made.

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'));
const note = /** @type {HTMLOutputElement} */ (document.querySelector('output'));
/** @type {{ colours: Record<string, string>, icons: string[] }} */
const looks = Reflect.get(globalThis, 'LOOKS');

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
    if (!target.checkValidity()) return;
    settings[target.name] = target.type === 'number' ? target.valueAsNumber : target.value;
    await registered;
    socket.send(JSON.stringify({ event: 'setSettings', context: uuid, payload: settings }));
  };
}

Object.assign(globalThis, { connectElgatoStreamDeckSocket });
form.onsubmit = (event) => event.preventDefault();

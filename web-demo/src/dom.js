// Text reaches the page only as text nodes, so a name from a trace can never be markup.

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {HTMLElement} list @param {string[]} lines */
export const fillList = (list, lines) => list.replaceChildren(...lines.map((line) => element('li', {}, line)));

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element('a', {href, download: name}).click();
  // The download holds the Blob once it has begun, which no event tells.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Takes files that are dropped on `target`, or picked through `button`.
 * @param {{target: EventTarget, zone: HTMLElement, button: HTMLElement, input: HTMLInputElement}} parts
 *   The zone lights up during a drag.
 * @param {(files: File[]) => void} onFiles
 */
export function acceptFiles({target, zone, button, input}, onFiles) {
  /** @param {FileList | null} files */
  const take = (files) => files?.length && onFiles([...files]);
  button.onclick = () => input.click();
  input.onchange = () => {
    take(input.files);
    // Else picking the same file again would be no change.
    input.value = '';
  };
  for (const type of ['dragover', 'dragleave', 'drop']) {
    target.addEventListener(type, (event) => {
      const {dataTransfer} = /** @type {DragEvent} */ (event);
      if (!dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      zone.classList.toggle('over', type === 'dragover');
      if (type === 'drop') take(dataTransfer.files);
    });
  }
}

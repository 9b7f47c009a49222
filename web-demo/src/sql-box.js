// The text box for SQL, and the buttons that fill it in.
import {byId, element} from './dom.js';
import {READY_QUERIES} from './ready-queries.js';

/** @type {HTMLTextAreaElement} */
const box = byId('sql');

/** What the user had typed when a ready-made query took its place. */
let typed = '';

/** Unlike setting the value, this can be undone. @param {string} sql */
function replaceText(sql) {
  box.focus({preventScroll: true});
  box.select();
  if (!document.execCommand('insertText', false, sql)) box.value = sql;
}

/** @param {string} name @param {string} sql */
function readyButton(name, sql) {
  const button = element('button', {className: 'task'}, name);
  button.onclick = () => {
    if (button.ariaDisabled === 'true') return;
    if (box.value.trim() && !Object.values(READY_QUERIES).includes(box.value)) typed = box.value;
    // A phone has no key for Undo.
    byId('restore-query').hidden = !typed;
    replaceText(sql);
    button.focus();
    byId('run-query').click();
  };
  return button;
}

/** Selects the word at the position that the engine's message gives. @param {string} message */
export function pointAtError(message) {
  const position = /\(line (\d+), column (\d+)\)/.exec(message);
  if (!position) return;
  const lines = box.value.split('\n').slice(0, Number(position[1]));
  // The engine counts characters, some of which are two units long here.
  const startOfLine = [...(lines.pop() ?? '')].slice(0, Number(position[2]) - 1).join('');
  const start = [...lines, startOfLine].join('\n').length;
  const [word = ''] = /^([\p{L}\p{N}_.]+|\S)/u.exec(box.value.slice(start)) ?? [];
  box.setSelectionRange(start, start + word.length);
  box.focus();
}

box.value = Object.values(READY_QUERIES)[0];
box.onkeydown = ({key, ctrlKey, metaKey}) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) byId('run-query').click();
};
byId('ready-queries').prepend(...Object.entries(READY_QUERIES).map(([name, sql]) => readyButton(name, sql)));
byId('restore-query').onclick = () => {
  replaceText(typed);
  byId('restore-query').hidden = true;
};

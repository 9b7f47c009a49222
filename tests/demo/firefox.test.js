import assert from 'node:assert/strict';
import {test} from 'node:test';
import {evaluateInFirefox, IN_FIREFOX} from '../support/firefox.js';
import {runWasm} from '../support/run.js';
import {SAMPLE} from '../support/traces.js';
import {SITE} from './site.js';

/** Uses the demo in a frame. */
async function inPage() {
  const frame = Object.assign(document.createElement('iframe'), {src: '/demo/', width: 1000, height: 800});
  await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
  const {contentWindow: demo} = frame;
  const errors = [];
  demo.addEventListener('error', ({message}) => errors.push(message));
  demo.addEventListener('unhandledrejection', ({reason}) => errors.push(String(reason)));
  // Nothing can read what Firefox has saved, so this keeps what the page asks it to save.
  let saved;
  demo.URL.createObjectURL = (blob) => {
    saved = {blob};
    return '';
  };
  demo.HTMLAnchorElement.prototype.click = function () {
    saved.name = this.download;
  };
  const find = (selector) => demo.document.querySelector(selector);
  async function click(name) {
    const buttons = [...demo.document.querySelectorAll('button')];
    buttons.find((button) => (button.ariaLabel ?? button.textContent).startsWith(name)).click();
    while (!find('#task').hidden) await new Promise(requestAnimationFrame);
    if (find('#message.error')) throw new Error(find('#message').textContent);
  }
  await click('Load the sample');
  find('#from').value = '500';
  await click('Download as JSON');
  await click('Flame graph, CPU samples');
  await click('Longest slices');
  const shown = Object.fromEntries(['facts', 'flame-graph', 'rows'].map((id) => [id, find(`#${id}`).textContent]));
  return {errors, name: saved.name, json: await saved.blob.text(), ...shown};
}

test('in Firefox the demo sums up, cuts, draws a flame graph and runs a query', IN_FIREFOX, async (t) => {
  const findings = await evaluateInFirefox(t, {'/demo/': SITE}, `(${inPage})()`);
  assert.deepEqual(findings.errors ?? findings, []);
  assert.match(findings.facts, /Perfetto/);
  assert.equal(findings.name, 'gallery.500-end.json');
  assert.equal(findings.json, String((await runWasm(SAMPLE, {mode: 'json', from: '500ms'})).output));
  assert.match(findings['flame-graph'], /decode_mcu/);
  assert.match(findings.rows, /bindApplication/);
});

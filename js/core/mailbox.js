/** A queue of messages that one reader awaits. */
export class Mailbox {
  /** @type {any[]} */
  #messages = [];
  /** @type {((message: any) => void) | undefined} */
  #waiting;

  /** @param {unknown} message */
  put(message) {
    const deliver = this.#waiting;
    this.#waiting = undefined;
    if (deliver) deliver(message);
    else this.#messages.push(message);
  }

  /** @returns {Promise<any>} */
  async take() {
    return this.#messages.length ? this.#messages.shift() : new Promise((resolve) => (this.#waiting = resolve));
  }
}

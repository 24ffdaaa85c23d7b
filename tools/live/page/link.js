// The socket to the game. The commands are those of messages.py.

const MOST_IN_FLIGHT = 2, RETRY_AFTER = 1000, PATIENCE = 1500;

class Link {
  /** `listener` has onFrames(buffer), onNews(news by kind) and onLoss(reason). */
  constructor(listener) {
    this.listener = listener;
    this.open();
  }

  open() {
    const socket = (this.socket = new WebSocket(`ws://${location.host}${location.pathname}socket`));
    Object.assign(this, { waiting: [], sent: 0, done: 0, heardAt: performance.now() });
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.listener.onFrames(data);
      const news = JSON.parse(data);
      this.done = Math.max(this.done, news.state?.done ?? 0, news.refusal?.done ?? 0);
      this.heardAt = performance.now();
      this.flush();
      this.listener.onNews(news);
    };
    socket.onclose = ({ reason }) => {
      Object.assign(this, { waiting: [], sent: 0, done: 0 });
      this.listener.onLoss(reason);
      setTimeout(() => this.open(), RETRY_AFTER);
    };
  }

  get isOpen() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** Whether the game has yet to deal with something. */
  get isBusy() {
    return this.waiting.length > 0 || this.sent > this.done;
  }

  get isIgnored() {
    return this.isBusy && performance.now() - this.heardAt > PATIENCE;
  }

  /** A command replaces the last one that waits, if they have one `topic`. So a slider never runs ahead of the game. */
  send(command, fields = {}, topic = null) {
    if (!this.isOpen) return;
    if (!this.isBusy) this.heardAt = performance.now();
    if (topic !== null && this.waiting.at(-1)?.topic === topic) this.waiting.pop();
    this.waiting.push({ topic, text: JSON.stringify({ do: command, ...fields }) });
    document.body.ariaBusy = true;
    this.flush();
  }

  flush() {
    for (; this.waiting.length && this.sent - this.done < MOST_IN_FLIGHT; this.sent++) this.socket.send(this.waiting.shift().text);
  }
}

// What is being looked at, kept in the page's address so that a reload or a link comes back to it.

class Address {
  constructor() {
    this.writtenAt = -Infinity;
  }

  /** What is missing or malformed is undefined. */
  read() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (fields.get(name) && Number.isFinite(Number(fields.get(name))) ? Number(fields.get(name)) : undefined);
    const text = (name) => fields.get(name) ?? undefined;
    return { time: number("time"), agent: number("agent"), tab: text("tab"), option: number("option"), floor: number("floor"), view: text("view") };
  }

  /** Browsers refuse more than about ten changes a second, so the latest waits its turn. */
  write(fields, isMoving) {
    const hash = `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined))}`;
    const wait = this.writtenAt + (isMoving ? 1000 : 110) - performance.now();
    clearTimeout(this.timer);
    if (hash === location.hash) return;
    if (wait > 0) return void (this.timer = setTimeout(() => this.write(fields, false), wait));
    this.writtenAt = performance.now();
    history.replaceState(null, "", hash);
  }
}

// Keeps values in the browser's storage, or in memory where that is full or forbidden.

/** Each value has a storage key of its own, so that two open pages never overwrite each other's work. */
class Shelf {
  /** @type {Map<string, any>} */
  values = new Map();
  /** @type {Set<string>} */
  unkept = new Set();

  /** @param {string} prefix @param {"localStorage" | "sessionStorage"} area */
  constructor(prefix, area = "localStorage") {
    this.prefix = prefix;
    this.area = area;
    this.reload();
  }

  /** Take in what other pages have stored. */
  reload() {
    this.withStorage((storage) => {
      const values = new Map([...this.values].filter(([key]) => this.unkept.has(key)));
      for (const name of Object.keys(storage).filter((name) => name.startsWith(this.prefix))) {
        const key = name.slice(this.prefix.length);
        if (!values.has(key)) values.set(key, JSON.parse(storage[name]));
      }
      this.values = values;
    });
  }

  /** @param {string} key */
  get(key) {
    return this.values.get(key);
  }

  /** @param {string} key @param {unknown} value */
  set(key, value) {
    this.values.set(key, value);
    this.unkept.add(key);
    this.withStorage((storage) => {
      storage.setItem(this.prefix + key, JSON.stringify(value));
      this.unkept.delete(key);
    });
  }

  /** @param {string} key */
  remove(key) {
    this.values.delete(key);
    this.withStorage((storage) => storage.removeItem(this.prefix + key));
  }

  /** @param {(storage: Storage) => void} use */
  withStorage(use) {
    try {
      use(window[this.area]);
    } catch {
      // `unkept` tells the page to warn.
    }
  }
}

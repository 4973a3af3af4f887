// The browser's stores, which can be full or switched off.

/** Holds values as JSON, under keys that share a prefix. */
export class Store<T> {
  constructor(
    private readonly kind: "localStorage" | "sessionStorage",
    private readonly prefix: string,
  ) {}

  get(key = ""): T | undefined {
    return attempt(() => JSON.parse(window[this.kind].getItem(this.prefix + key) ?? "") as T);
  }

  all(): T[] {
    const keys = attempt(() => Object.keys(window[this.kind])) ?? [];
    return keys.flatMap((key) => (key.startsWith(this.prefix) && this.get(key.slice(this.prefix.length))) || []);
  }

  /** Says whether it worked. */
  set(value: T, key = ""): boolean {
    const stored = attempt(() => {
      window[this.kind].setItem(this.prefix + key, JSON.stringify(value));
      return true;
    });
    return stored ?? false;
  }

  remove(key = ""): void {
    attempt(() => window[this.kind].removeItem(this.prefix + key));
  }

  /** Hears of what other tabs change, until `signal` ends it. */
  watch(changed: () => void, signal?: AbortSignal): void {
    addEventListener("storage", ({ key }) => key?.startsWith(this.prefix) && changed(), { signal });
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

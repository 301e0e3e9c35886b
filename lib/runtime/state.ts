import { deserialize, serialize } from 'node:v8';
import type { Changes, Snapshot } from '../log/log.ts';
import type { State } from './stage.ts';

/** State in memory that remembers what changed since the last checkpoint. */
export class TrackedState<Value> implements State<Value> {
  readonly #prefix: string;
  readonly #values = new Map<string, Value>();
  readonly #timers = new Map<string, number>();
  readonly #changed = new Set<string>();

  /** Takes the keys under its stage's name from a snapshot that several stages may share. */
  constructor(stage: string, snapshot: Snapshot) {
    this.#prefix = `${stage}:`;
    for (const [storedKey, bytes] of snapshot) {
      if (!storedKey.startsWith(this.#prefix)) continue;
      const key = storedKey.slice(this.#prefix.length);
      const [value, timer]: [Value | undefined, number | undefined] = deserialize(Buffer.from(bytes));
      if (value !== undefined) this.#values.set(key, value);
      if (timer !== undefined) this.#timers.set(key, timer);
    }
  }

  get(key: string): Value | undefined {
    const value = this.#values.get(key);
    if (value !== undefined) this.#changed.add(key);
    return value;
  }

  peek(key: string): Value | undefined {
    return this.#values.get(key);
  }

  set(key: string, value: Value): void {
    this.#values.set(key, value);
    this.#changed.add(key);
  }

  delete(key: string): void {
    const hadTimer = this.#timers.delete(key);
    if (this.#values.delete(key) || hadTimer) this.#changed.add(key);
  }

  keys(): Iterable<string> {
    return this.#values.keys();
  }

  wakeAt(key: string, time: number): void {
    this.#timers.set(key, time);
    this.#changed.add(key);
  }

  /** The keys whose timers are due, in an order that a restored state gives too. Each timer ends as it is given. */
  *due(now: number): Generator<string> {
    const due: Array<[string, number]> = [];
    this.#timers.forEach((time, key) => time <= now && due.push([key, time]));
    for (const [key, time] of due.toSorted(([a, early], [b, late]) => early - late || (a < b ? -1 : 1))) {
      if (this.#timers.get(key) !== time) continue;
      this.#timers.delete(key);
      this.#changed.add(key);
      yield key;
    }
  }

  erase(user: string): void {
    for (const key of [...this.#values.keys(), ...this.#timers.keys()]) {
      if (key === user || key.startsWith(`${user}/`)) this.delete(key);
    }
  }

  /** Moves what has changed into `changes`. */
  takeChanges(changes: Changes): void {
    for (const key of this.#changed) {
      const exists = this.#values.has(key) || this.#timers.has(key);
      changes.set(
        this.#prefix + key,
        exists ? serialize([this.#values.get(key), this.#timers.get(key)]) : null,
      );
    }
    this.#changed.clear();
  }
}

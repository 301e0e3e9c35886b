import type { Outbox } from '../../client/outbox.ts';

const STORE = 'batches';

const resultOf = <Result>(request: IDBRequest<Result>): Promise<Result> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** A device's outbox in IndexedDB, so that what waits for the network outlasts the page. */
export async function storedOutbox(device: string): Promise<Outbox & { count(): Promise<number> }> {
  const opening = indexedDB.open(`truestride-${device}`);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { autoIncrement: true });
  const database = await resultOf(opening);
  const store = (mode?: IDBTransactionMode) => database.transaction(STORE, mode).objectStore(STORE);
  // Another tab may be emptying it too, so batches are removed by their keys.
  let keys: IDBValidKey[] = [];
  return {
    async add(batch) {
      await resultOf(store('readwrite').add(batch));
    },
    async oldest(count) {
      const reading = store();
      const batches = resultOf(reading.getAll(null, count));
      keys = await resultOf(reading.getAllKeys(null, count));
      return batches;
    },
    remove: (count) => resultOf(store('readwrite').delete(IDBKeyRange.upperBound(keys[count - 1]))),
    count: () => resultOf(store().count()),
  };
}

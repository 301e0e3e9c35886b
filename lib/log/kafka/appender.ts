import kafkajs, { type ICustomPartitioner, type Kafka, type Message, type Producer } from 'kafkajs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../time.ts';
import type { NewEntry } from '../log.ts';
import { RETRY } from './client.ts';
import { inRequests, messageOfEntry, REQUEST_BYTES, sizeOf } from './messages.ts';
import { MAX_RECORD_BYTES, type Topics } from './topics.ts';

const MOST_REMEMBERED_KEYS = 100_000;

/** Java's partitioner. kafkajs is slow to hash, so it is asked once a key: all our topics have the same partitions. */
const createPartitioner: ICustomPartitioner = () => {
  const hash = kafkajs.Partitioners.DefaultPartitioner();
  const known = new Map<Message['key'], number>();
  return (request) => {
    const { key, partition } = request.message;
    if (partition !== undefined) return partition;
    if (known.size === MOST_REMEMBERED_KEYS) known.clear();
    if (!known.has(key)) known.set(key, hash(request));
    return known.get(key)!;
  };
};

export const PRODUCER = {
  createPartitioner,
  allowAutoTopicCreation: false,
  retry: RETRY,
};

type Addressed = Message & { topic: string; partition: number };

/**
 * Gathers concurrent appends into few requests, and sends one at a time. So a retry can repeat entries,
 * which readers drop, but never puts one ahead of an entry that is still missing.
 */
export class Appender {
  readonly #kafka: Kafka;
  readonly #topics: Topics;
  readonly #lingerMs: number;
  #producer: Producer | undefined;
  /** The messages that wait, and the promise that they are durable. */
  #waiting: { messages: Addressed[]; bytes: number; sent: Promise<void> } | undefined;
  #idle: Promise<unknown> = Promise.resolve();
  #sentAt = -Infinity;

  constructor(kafka: Kafka, topics: Topics, lingerMs: number) {
    this.#kafka = kafka;
    this.#topics = topics;
    this.#lingerMs = lingerMs;
  }

  async append(entries: NewEntry[]): Promise<void> {
    if (entries.length === 0) return;
    // Refused here, so that it does not fail the appends that would share its request.
    if (entries.some(({ value }) => value && value.length > MAX_RECORD_BYTES)) {
      throw new Error(`A record is larger than the limit of ${MAX_RECORD_BYTES} bytes.`);
    }
    if (!this.#waiting) {
      const sent = this.#idle.then(() => this.#flush());
      this.#waiting = { messages: [], bytes: 0, sent };
      this.#idle = sent.catch(() => {});
    }
    for (const entry of entries) {
      const message = Object.assign(messageOfEntry(entry), {
        topic: this.#topics.name(entry.topic),
        partition: entry.partition ?? this.#topics.partitionOf(entry.key),
      });
      this.#waiting.messages.push(message);
      this.#waiting.bytes += sizeOf(message);
    }
    return this.#waiting.sent;
  }

  async close(): Promise<void> {
    await this.#idle;
    await this.#producer?.disconnect();
  }

  async #flush(): Promise<void> {
    await nextTurn();
    // A request costs as much as dozens of records. A lone append goes at once; a steady stream is paced.
    const early = this.#sentAt + this.#lingerMs - performance.now();
    if (early > 0 && this.#waiting!.bytes < REQUEST_BYTES / 4) await sleep(early);
    const { messages } = this.#waiting!;
    this.#waiting = undefined;
    this.#sentAt = performance.now();

    try {
      if (!this.#producer) {
        this.#producer = this.#kafka.producer(PRODUCER);
        await this.#producer.connect();
      }
      for (const request of inRequests(messages)) await sendAll(this.#producer, request);
    } catch (error) {
      void this.#producer?.disconnect().catch(() => {});
      this.#producer = undefined;
      throw error;
    }
  }
}

/**
 * When kafkajs retries, it skips the brokers that have answered. If a partition has just moved to one of those, it
 * reports success without having sent its messages. So only a partition's own acknowledgement counts.
 */
async function sendAll(producer: Producer, messages: Addressed[]): Promise<void> {
  const topicMessages = [...new Set(messages.map(({ topic }) => topic))].map((topic) => ({
    topic,
    messages: messages.filter((message) => message.topic === topic),
  }));
  const answers = await producer.sendBatch({ topicMessages, acks: -1, timeout: 10 * SECOND });
  const skipped = topicMessages.flatMap(({ topic, messages: own }) => {
    const stored = new Set(
      answers.filter(({ topicName }) => topicName === topic).map(({ partition }) => partition),
    );
    return own.filter(({ partition }) => !stored.has(partition));
  });
  if (skipped.length === messages.length) throw new Error('Kafka acknowledged none of the records.');
  if (skipped.length > 0) await sendAll(producer, skipped);
}

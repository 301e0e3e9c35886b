import { expect, test } from 'vitest';
import { Appender } from './appender.ts';

const topics = { name: (topic: string) => topic, partitionOf: Number };
const entries = ['0', '1', '2', '1'].map((key, i) => ({
  topic: 'samples' as const,
  key,
  value: Buffer.from(`${i}`),
}));

/** A client that reports success, but has sent only the partitions named for each call. */
function skipping(...calls: number[][]) {
  const stored: string[] = [];
  const producer = {
    async connect() {},
    async disconnect() {},
    async sendBatch({ topicMessages: [{ topic, messages }] }) {
      const sent = calls.shift()!;
      for (const { partition, value } of messages) if (sent.includes(partition)) stored.push(String(value));
      return sent.map((partition) => ({ topicName: topic, partition }));
    },
  };
  return { stored, appender: new Appender({ producer: () => producer } as never, topics as never, 0) };
}

test('a partition that the client skips while its leader changes is sent again, and no other', async () => {
  const { appender, stored } = skipping([0, 2], [0, 1, 2]);
  await appender.append(entries);
  expect(stored).toEqual(['0', '2', '1', '3']);
});

test('an append fails if a partition is never acknowledged', async () => {
  await expect(skipping([0, 2], []).appender.append(entries)).rejects.toThrow('acknowledged none');
});

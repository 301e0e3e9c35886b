import { z } from 'zod';
import { count, list, number, text, url } from './kinds.ts';

export const storage = {
  kafkaBrokers: list('Kafka brokers as host:port, with commas between. When unset, the log is embedded.'),
  kafkaPrefix: z
    .string()
    .regex(/^[\w-]{1,100}$/, 'Use letters, digits, - and _')
    .default('truestride')
    .describe(
      'Starts the name of every topic and group, and names the schema in PostgreSQL, so that deployments can share servers.',
    ),
  kafkaPartitions: count(
    8,
    'Partitions of each topic, and so the most instances of a stage. Fixed at the first start.',
  ),
  kafkaReplicas: z.coerce
    .number()
    .int()
    .positive()
    .optional()
    .describe('Copies of each new topic. By default one a broker, up to three.'),
  kafkaLingerMs: number(
    15,
    'The least time between two small writes to Kafka. More saves CPU, less saves latency.',
  ),
  fuse: z
    .union([z.stringbool(), z.literal('checks')], 'Use true, false or checks')
    .default(false)
    .describe(
      'On Kafka, `true` runs windowing, feature and classifier in one process, which saves much CPU and disk. ' +
        '`checks` adds identity, and saves more. Fixed at the first start.',
    ),
  kafkaTls: z
    .stringbool()
    .optional()
    .describe('Reach Kafka over TLS. By default on once a certificate or a user name is set.'),
  kafkaCaFile: text(
    "A PEM file of the authority behind the brokers' certificates, where it is not a public one.",
  ),
  kafkaCertificateFile: text('A PEM certificate to show the brokers.'),
  kafkaKeyFile: text("That certificate's PEM key."),
  kafkaSasl: z
    .enum(['plain', 'scram-sha-256', 'scram-sha-512'])
    .default('plain')
    .describe('The SASL mechanism for the user name and password.'),
  kafkaUsername: text('The SASL user name.'),
  kafkaPassword: text('The SASL password.'),
  schemaRegistryUrl: url(
    'A Schema Registry that the sink gives the schemas to, as https://KEY:SECRET@HOST. Only other programs need it.',
  ),
  influxUrl: url('The URL of InfluxDB. When unset, results are stored in the data folder.'),
  influxDatabase: z
    .string()
    .regex(/^[\w-]+$/, 'Use letters, digits, - and _')
    .default('truestride')
    .describe(
      'The database of InfluxDB 1.x, which is created if missing, or the bucket of 2.x, which must exist.',
    ),
  influxUsername: text('The user of InfluxDB 1.x.'),
  influxPassword: text("That user's password."),
  influxToken: text('A token of InfluxDB 2.x that may read and write the bucket.'),
  postgresUrl: z
    .url({ protocol: /^postgres(ql)?$/, error: 'Use postgres://USER:PASSWORD@HOST:PORT/DATABASE' })
    .optional()
    .describe(
      'The URL of the PostgreSQL database that holds the books. When unset, they are in the data folder.',
    ),
  cores: z.coerce
    .number()
    .int()
    .positive()
    .optional()
    .describe(
      "The cores that an embedded process may count on; by default the machine's. With two, its stages get a thread of their own.",
    ),
  batchMs: number(
    40,
    'The least time between two small batches of a task. More saves CPU, less saves latency.',
  ),
  checkpointSeconds: z.coerce
    .number()
    .positive()
    .optional()
    .describe(
      'How often a stage saves its state: by default 30 embedded, and 10 on Kafka. After a crash it repeats at most this much work.',
    ),
  setAside: list(
    'Inputs that stop a task, as `/readyz` names them, with commas between. They go to the dead letters instead.',
  ).refine((places) => places.every((place) => /^\S+\/\d+\/\d+$/.test(place)), 'Use TASK/PARTITION/OFFSET'),
  maxBacklog: count(
    30_000,
    'How many records a partition may have waiting for a task, on average, before ingest answers 503.',
  ),
  logRetentionDays: number(14, 'How long raw samples, and every other topic but the journal, are kept.'),
};

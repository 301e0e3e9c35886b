import { startInflux, type Influx } from './influx.ts';
import { startKafka, type KafkaCluster, type KafkaOptions } from './kafka.ts';

export interface Stack {
  kafka: KafkaCluster;
  influx: Influx;
  /** The variables that point Truestride at it. */
  env: Record<string, string>;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Real Kafka and InfluxDB on free loopback ports, with their files in a folder. */
export async function startStack(folder: string, options: KafkaOptions = {}): Promise<Stack> {
  const [kafka, influx] = await Promise.all([startKafka(folder, options), startInflux(folder)]);
  return {
    kafka,
    influx,
    env: { TRUESTRIDE_KAFKA_BROKERS: kafka.addresses.join(','), TRUESTRIDE_INFLUX_URL: influx.url },
    async stop(signal) {
      // The first broker is the controller, which the others need in order to stop.
      for (const server of [influx.server, ...kafka.brokers.toReversed()]) await server.stop(signal);
    },
  };
}

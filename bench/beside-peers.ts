import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../lib/platform/refusal.ts';
import type { Stack } from '../scripts/stack/stack.ts';
import { commonJob } from './common-job.ts';
import { enter, peer, truestride, type Contender, type Launch } from './contender.ts';
import { copyModel, installPeers } from './peers/install.ts';
import { networkSecondsAWindow } from './stages.ts';

export const LABELLING = ['windowing', 'feature', 'classifier'];
const LEAST_AGREEMENT = 0.999;

/** The common job on Truestride, Kafka Streams and Quix Streams, which must give the same labels and steps. */
export async function besidePeers(
  { env, kafka }: Stack,
  parent: string,
  { quick, countsSteps }: { quick: boolean; countsSteps: boolean },
) {
  const folder = mkdtempSync(join(parent, 'peers-'));
  const [peers, model] = await Promise.all([
    installPeers(folder),
    copyModel(join(folder, 'model'), countsSteps),
  ]);
  const fused = (settings = {}) =>
    truestride([LABELLING], { TRUESTRIDE_FUSE: 'true', TRUESTRIDE_MODEL_DIRS: model, ...settings });
  const launches: Record<string, Launch> = {
    truestride: fused(),
    kafkaStreams: peer('kafkaStreams', peers, model),
    quixStreams: peer('quixStreams', peers, model),
    ...(countsSteps && {
      truestrideUnfused: truestride(
        LABELLING.map((service) => [service]),
        {},
      ),
    }),
    ...(countsSteps &&
      !quick && {
        truestrideTfjsNode: fused({ TRUESTRIDE_BACKEND: 'tfjs-node' }),
        truestrideWasm: fused({ TRUESTRIDE_BACKEND: 'wasm' }),
      }),
  };
  const contenders: Contender[] = [];
  for (const [name, launch] of Object.entries(launches))
    contenders.push(await enter(name, launch, env.TRUESTRIDE_KAFKA_BROKERS, folder));
  const results = await commonJob(contenders, kafka.brokers, quick ? 3 : 7);
  for (const { log, servers } of contenders)
    await Promise.all([log.close(), ...servers.map((server) => server.stop('SIGKILL'))]);
  for (const [name, { agreement, stepAgreement }] of Object.entries(results)) {
    if (Math.min(agreement, stepAgreement) < LEAST_AGREEMENT)
      throw new Refusal(
        `${name} agrees on only ${agreement} of the labels and ${stepAgreement} of the steps.`,
      );
  }

  const rates = Object.fromEntries(
    Object.entries(results).map(([name, result]) => [name, result.windowsPerCpuSecond]),
  );
  const faster = Math.max(rates.kafkaStreams, rates.quixStreams);
  // All three run the same file on ONNX Runtime.
  const network = await networkSecondsAWindow();
  return {
    windowsPerCpuSecond: rates,
    ratio: rates.truestride / faster,
    ratioWithoutNetwork: (1 / faster - network) / (1 / rates.truestride - network),
    networkMicrosecondsAWindow: 1e6 * network,
    commonJob: results,
  };
}

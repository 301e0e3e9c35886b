import { isPacked } from '../../lib/motion/signal/packed.ts';
import { withoutStrays } from '../../lib/motion/signal/stamps.ts';
import { clock } from '../../lib/platform/clock.ts';
import { BODY_LIMIT_BYTES } from '../../lib/platform/http/server.ts';
import { flat } from '../../lib/platform/lists.ts';
import type { NewEntry } from '../../lib/platform/log/log.ts';
import { Refusal } from '../../lib/platform/refusal.ts';
import { hull, type Span } from '../../lib/platform/spans.ts';
import { MINUTE, SECOND } from '../../lib/platform/time.ts';
import { entryOf } from '../../schemas/entries.ts';
import type { Series } from '../../schemas/records.ts';
import { packedSamples } from '../../schemas/samples.ts';
import type { BacklogLane } from '../host/backlog-lane.ts';
import { watchBacklog } from '../host/backlog.ts';
import type { Registry } from '../host/registry.ts';
import type { Runtime } from '../host/service.ts';
import { confirmDevice, deviceOf } from '../shared/devices/token.ts';
import { Allowance, LIVE_BYTES } from './allowance.ts';
import { attestationOf, unattestedEntry, type Attest } from './attestation.ts';
import { gunzip, isGzip, parseJson, tooLarge } from './body.ts';
import { busy, Returns, Turns } from './busy.ts';
import { checkClock, checkRate, checkUnits, RECENT_TIMES } from './checks.ts';
import { readPacked } from './formats/packed.ts';
import { Holding, type Hold } from './holding.ts';
import type { Batch, Format, Sender } from './sender.ts';
import { reportStatuses } from './statuses.ts';
import { inOrder, inParts, round } from './tidy.ts';
import { firstFrom, sliceRows } from '../../lib/motion/signal/series.ts';

/** A batch that reaches further back is a backlog, and gives way to live streams. */
const LIVE_MS = 2 * MINUTE;
/** A smaller message costs little to read, and a live one could well be of the very same size. */
const CHEAP_BYTES = 8 << 10;
/** A larger message takes over a millisecond to read if it is packed or compressed, and so waits its turn. */
const QUICK_BYTES = 32 << 10;
/** So many large messages keep the turns busy until refused ones come back. More would only take memory. */
const MOST_TURNS = 16;
/** Backlogs may fill this much of the pipeline, so that live streams find room while it is slow or down. */
const BACKLOG_FULLNESS = 0.5;

/** What is to be written for a message. */
interface Prepared extends Pick<Batch, 'onStored'> {
  entries: NewEntry[];
  samples: number;
  span: Span;
  isBacklog: boolean;
}

/** A message as its transport has it. */
export interface Message {
  transport: 'http' | 'mqtt';
  /** Its size, where that is known before it is read. */
  bytes: number;
  attestation?: string;
  read(hold: Hold): Buffer | Promise<Buffer>;
  /** Of a body that is JSON. */
  formatOf(body: unknown): Format;
}

/** The one path into the log, which every live source is an adapter onto. */
export class Intake {
  readonly #runtime: Runtime;
  readonly #registry: Registry;
  readonly #senders = new Map<string, Sender>();
  readonly #fullness: () => number;
  readonly #lane: BacklogLane;
  readonly #attest: Attest | undefined;
  readonly #holding = new Holding();
  readonly #turns = new Turns();
  readonly #returns = new Returns();
  readonly #samples;
  readonly #refusals;
  #warnedAt = 0;

  constructor(runtime: Runtime, registry: Registry, lane: BacklogLane) {
    const { metrics } = runtime;
    this.#runtime = runtime;
    this.#registry = registry;
    this.#fullness = watchBacklog(runtime);
    this.#lane = lane;
    this.#attest = attestationOf(runtime);
    runtime.onStop(() => this.#holding.stop());
    this.#samples = metrics.counter('samples_total', 'Samples made durable.');
    this.#refusals = metrics.counter('refusals_total', 'Messages refused from known devices.', ['status']);
    reportStatuses(this.#senders, registry, runtime);
  }

  async senderOf(token: string | undefined): Promise<Sender> {
    const device = await deviceOf(this.#registry, token);
    const known = this.#senders.get(device.device);
    if (known) {
      known.calledAt = Date.now();
      known.device = device;
      return known;
    }
    const profile = this.#runtime.models.get(device.profile)?.profile;
    if (!profile) {
      throw new Refusal(`This server has no model for the device's profile, "${device.profile}".`, 503, 60);
    }
    const sender: Sender = {
      device,
      profile,
      allowance: new Allowance(this.#runtime.settings.deviceSamplesPerSecond),
      heldBytes: 0,
      putOffBytes: undefined,
      recentTimes: new Float64Array(RECENT_TIMES),
      recentCount: 0,
      hasRightUnit: false,
      calledAt: Date.now(),
      seenAt: 0,
      sensorsSeenAt: [],
      source: '',
      clockOffsetMs: null,
      reportedAt: 0,
      refusal: undefined,
      fault: undefined,
      unattested: undefined,
    };
    this.#senders.set(device.device, sender);
    return sender;
  }

  /** Resolves once the message's samples are durable. Of a message that is refused, nothing is stored. */
  async receive(sender: Sender, message: Message): Promise<void> {
    const hold = this.#holding.open(sender);
    try {
      this.#admit(sender, message.bytes);
      const unattested = this.#attest && (await this.#attest(message.attestation));
      const prepared = await this.#read(sender, message, hold);
      if (unattested && prepared.samples > 0)
        prepared.entries.unshift(unattestedEntry(sender, prepared.span, unattested));
      // A body can take minutes to arrive.
      await confirmDevice(this.#registry, sender.device);
      if (prepared.entries.length > 0) await this.#store(prepared);
      prepared.onStored?.();
    } catch (error) {
      if (error instanceof Refusal) this.#note(sender, error, hold.bytes);
      throw error;
    } finally {
      sender.seenAt = Date.now();
      hold.release();
    }
  }

  /** Refuses a message by its size alone. Reading a backlog at each try would take all the time that is left. */
  #admit(sender: Sender, bytes: number): void {
    if (bytes > BODY_LIMIT_BYTES) throw tooLarge();
    sender.allowance.admit(bytes);
    if (this.#fullness() >= 1) throw busy('The pipeline is behind.');
    if (bytes === sender.putOffBytes || bytes > LIVE_BYTES) this.#giveWay(sender, bytes);
    const isCrowded = bytes > LIVE_BYTES && this.#turns.waiting >= MOST_TURNS;
    if (isCrowded || !this.#holding.hasRoomFor(bytes))
      throw this.#putOff('Too much is waiting to be written.', bytes);
  }

  /** Puts a backlog off while the pipeline is busy. */
  #giveWay(sender: Sender, bytes: number): void {
    const isBusy = this.#lane.isFull() || this.#fullness() >= BACKLOG_FULLNESS;
    sender.putOffBytes = isBusy && bytes > CHEAP_BYTES ? bytes : undefined;
    if (isBusy) throw this.#putOff('Live streams come first.', bytes);
  }

  #putOff(cause: string, bytes: number): Refusal {
    return bytes > QUICK_BYTES ? this.#returns.putOff(cause, bytes) : busy(cause);
  }

  async #read(sender: Sender, message: Message, hold: Hold): Promise<Prepared> {
    const sent = await message.read(hold);
    const work = (unpacking?: Hold) => {
      const bytes = isGzip(sent) ? gunzip(sent) : sent;
      // A small body can stand for much that then waits for the log.
      if (bytes !== sent) unpacking?.add(bytes.length);
      sender.allowance.admit(bytes.length);
      return this.#prepare(sender, batchOf(bytes, sender, message), bytes.length, message.bytes);
    };
    const isDense = isGzip(sent) || isPacked(sent);
    if (sent.length <= (isDense ? QUICK_BYTES : LIVE_BYTES)) return work(hold);
    return this.#turns.take(() => {
      // The lane may have filled while it waited.
      if (sent.length > LIVE_BYTES) this.#giveWay(sender, message.bytes);
      return work();
    });
  }

  #prepare(sender: Sender, { series: sent, onStored }: Batch, bytes: number, sentBytes: number): Prepared {
    const { profile } = sender;
    const all: Series[] = [];
    let hasStrays = false;
    for (const whole of sent) {
      const series = since(sender.device.notBefore, whole);
      if (series.times.length === 0) continue;
      round(series);
      all.push(withoutStrays(series, profile));
      hasStrays ||= all.at(-1) !== series;
    }
    const batches = inOrder(all, profile);
    const samples = Math.max(0, ...all.map(({ times }) => times.length));
    const ordered = flat(batches);
    const span = spanOf(ordered);
    const isBacklog = samples > 0 && this.#check(sender, ordered, span);
    if (isBacklog) this.#giveWay(sender, sentBytes);
    sender.allowance.spend(samples, bytes, isBacklog);
    if (hasStrays) sender.fault = 'stray-time';
    const entries = flat(batches.map(inParts)).map((series) =>
      entryOf('samples', packedSamples(sender.device, series)),
    );
    return { entries, samples, span, isBacklog, onStored };
  }

  /** Notes what the readings say of their device, and refuses them if they are wrong. Gives whether they are a backlog. */
  #check(sender: Sender, all: Series[], { start: oldest, end: newest }: Span): boolean {
    const { sensors } = sender.profile;
    for (const { channels } of all)
      sender.sensorsSeenAt[sensors.findIndex((known) => known.channels[0] === channels[0])] = Date.now();
    clock.confirm(newest);
    const now = clock.now();
    sender.clockOffsetMs = Math.abs(newest) < 1e15 ? Math.round(newest - now) : null;
    for (const series of all) {
      checkClock(series, now, this.#runtime.settings.clockAheadMinutes);
      if (series.channels[0] === sensors[0].channels[0]) checkRate(series, sender);
      checkUnits(series, sender);
    }
    return oldest < now - LIVE_MS;
  }

  async #store({ entries, samples, isBacklog }: Prepared): Promise<void> {
    try {
      await (isBacklog ? this.#lane : this.#runtime.log).append(entries);
    } catch (error) {
      if (Date.now() - this.#warnedAt > 10 * SECOND) {
        this.#warnedAt = Date.now();
        this.#runtime.logger.error({ err: error }, 'The log takes no samples.');
      }
      throw busy('The log cannot be written.');
    }
    this.#samples.inc(samples);
  }

  #note(sender: Sender, { status, message, retryAfterSeconds }: Refusal, bytes: number): void {
    this.#refusals.inc({ status });
    sender.refusal = { at: Date.now(), status, reason: message };
    if (!retryAfterSeconds) sender.allowance.waste(bytes);
  }
}

/** What is dated before the erasure of a user's id stays erased, even when a device sends it again. */
function since(time: number, series: Series): Series {
  const from = time === 0 ? 0 : firstFrom(series.times, time);
  return from === 0 ? series : sliceRows(series, from, series.times.length);
}

const spanOf = (all: Series[]): Span =>
  all
    .map(({ times }) => ({ start: times[0], end: times.at(-1)! }))
    .reduce(hull, { start: Infinity, end: -Infinity });

function batchOf(bytes: Buffer, sender: Sender, { transport, formatOf }: Message): Batch {
  if (isPacked(bytes)) {
    sender.source = `packed/${transport}`;
    return readPacked(bytes, sender.profile);
  }
  const body = parseJson(bytes);
  const format = formatOf(body);
  sender.source = `${format.name}/${transport}`;
  return format.read(body, sender);
}
